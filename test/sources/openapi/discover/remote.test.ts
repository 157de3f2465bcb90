import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { workspace } from '../../../support/cli.ts';
import { loopback } from '../../../support/http.ts';
import { add, addUrl, openapi, posting } from './support.ts';

/** Each path has a body, or a whole `[status, body, headers]`. */
const serve = (files) =>
  loopback(({ url }) => {
    const answer = files[url] ?? [404];
    return Array.isArray(answer) ? answer : [200, answer];
  });
const referring = ($ref) => openapi({ '/x': posting({ $ref }) });
const auth = { type: 'bearer', token: '${TOKEN}' };
const env = { TOKEN: 'sesame-123' };
const credentialsSeen = ({ requests }) => requests.map(({ headers }) => headers.authorization);

test('references are resolved against the address that a redirect led to', async () => {
  const server = await serve({
    '/api': [302, '', { location: '/v2/api.json' }],
    '/v2/api.json': referring('van.json'),
    '/v2/van.json': { type: 'integer' },
  });
  expect((await addUrl(`${server.url}/api`)).schemas).toEqual({ van: { type: 'integer' } });
});

test('a remote document cannot read a local file', async () => {
  const file = workspace().write('private.json', { description: 'private words' });
  const server = await serve({ '/api': referring(pathToFileURL(file).href) });
  const { text, warnings } = await addUrl(`${server.url}/api`);
  expect(text).not.toContain('private words');
  expect(warnings).toEqual([expect.stringContaining('A remote document cannot read local files.')]);
});

test('another origin is read only when allowed, and without credentials', async () => {
  const other = await serve({ '/van.json': { type: 'integer' } });
  const document = referring(`${other.url}/van.json`);
  const server = await serve({ '/api': document });
  for (const { warnings } of [await addUrl(`${server.url}/api`), await add(document)]) {
    expect(warnings).toEqual([expect.stringContaining(`--allow-origin ${other.url}`)]);
  }
  expect(other.requests).toEqual([]);

  const allowed = await addUrl(`${server.url}/api`, { allowOrigins: [other.url], baseUrl: server.url, auth }, env);
  expect(allowed.schemas).toEqual({ van: { type: 'integer' } });
  expect(credentialsSeen(other)).toEqual([undefined]);
});

test('a redirect does not take a reference to another origin', async () => {
  const other = await serve({});
  const server = await serve({ '/api': referring('van.json'), '/van.json': [302, '', { location: other.url }] });
  expect((await addUrl(`${server.url}/api`)).warnings).toEqual([
    expect.stringContaining('redirects to another origin'),
  ]);
  expect(other.requests).toEqual([]);
});

test('a missing file is a warning, and a failing server an error', async () => {
  const server = await serve({ '/a': referring('gone'), '/b': referring('down'), '/down': [503] });
  expect((await addUrl(`${server.url}/a`)).warnings).toEqual([expect.stringContaining('status 404')]);
  await expect(addUrl(`${server.url}/b`)).rejects.toThrow('status 503');
});

test("credentials go with the document's files at the base URL's origin", async () => {
  const server = await serve({ '/api': referring('van.json'), '/van.json': {} });
  const { text } = await addUrl(`${server.url}/api`, { baseUrl: `${server.url}/v1`, auth }, env);
  expect(credentialsSeen(server)).toEqual(['Bearer sesame-123', 'Bearer sesame-123']);
  expect(text).not.toContain('sesame');
});

test('a host that only publishes the document gets no credentials', async () => {
  const server = await serve({ '/api': openapi({}) });
  await addUrl(`${server.url}/api`, { auth }, env);
  await addUrl(`${server.url}/api`, { auth, baseUrl: 'https://depot.test' }, env);
  expect(credentialsSeen(server)).toEqual([undefined, undefined]);
});

test('an API that serves its own document is asked for it with credentials', async () => {
  const server = await loopback(({ headers }) => [
    200,
    openapi(headers.authorization ? { '/x': { get: {} } } : {}, { servers: [] }),
  ]);
  expect((await addUrl(server.url, { auth }, env)).tools).toHaveLength(1);
  expect((await addUrl(server.url, { auth })).warnings[0]).toMatch(/TOKEN is not set.*without credentials/);
});

test('a guarded document needs the credential', async () => {
  const server = await loopback(({ headers }) => (headers.authorization ? [200, openapi({})] : [401]));
  expect((await addUrl(server.url, { auth }, env)).info.title).toBe('Depot');
  await expect(addUrl(server.url, { auth })).rejects.toMatchObject({ code: 'secret_unset' });
  await expect(addUrl(server.url)).rejects.toMatchObject({ code: 'auth_failed' });
});

test('a document that does not arrive times out', async () => {
  const server = await loopback(() => undefined);
  await expect(addUrl(server.url, { policy: { timeoutMs: 50 } })).rejects.toThrow('did not arrive within 50 ms');
});

test('a document past the size limit is refused unread', async () => {
  const server = await loopback(
    (_, response) => void response.writeHead(200, { 'content-length': 2 ** 30 }).write('{'),
  );
  await expect(addUrl(server.url)).rejects.toThrow('limit of 128 MB');
});
