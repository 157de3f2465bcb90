import path from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { loopback } from '../support/http.ts';

const DEPOT = `openapi: 3.0.3
info: { title: Dépôt API, version: 1 }
servers: [{ url: 'https://{zone}.depot.test', variables: { zone: { default: eu } } }]
paths:
  /vans:
    get:
      description: |
        List the vans.
        Café vans too.
    delete: { deprecated: true }
`;

test('the source is named from the title, and its path is saved from the workspace', async () => {
  const w = workspace();
  w.write('my specs/api.yaml', DEPOT);
  const args = ['add-api', 'api.yaml', '--json', '--server-variable', 'zone=us', '--allow-origin', 'https://a.test/x'];
  const { stdout } = await w.runWith({ cwd: path.join(w.dir, 'my specs') }, ...args);
  expect(JSON.parse(stdout)).toMatchObject({ source: 'depot', toolCount: 1, stage: 'FULL', warnings: [] });
  expect(w.config().sources.depot).toMatchObject({
    location: 'my specs/api.yaml',
    serverVariables: { zone: 'us' },
    allowOrigins: ['https://a.test'],
  });
});

test('an unnamed document replaces itself, and not another whose title gives the same name', async () => {
  const w = workspace();
  const first = w.write('a.yaml', DEPOT.replace('Dépôt API', '订单'));
  await w.text('add-api', first);
  expect(await w.json('add-api', first)).toMatchObject({ source: 'api', replaced: true });
  const second = w.write('b.yaml', DEPOT.replace('Dépôt API', '用户'));
  expect(await w.outcome('add-api', second)).toMatchObject({ code: 2, error: { code: 'name_collision' } });
});

test('a byte-order mark, a comment and Windows line ends give the same snapshot', async () => {
  const w = workspace();
  await w.text('add-api', w.write('a.yaml', DEPOT), '--name', 'a');
  await w.text('add-api', w.write('b.yaml', `\ufeff# Saved\n${DEPOT}`.replaceAll('\n', '\r\n')), '--name', 'b');
  const { a, b } = w.config().sources;
  expect(b.snapshot).toBe(a.snapshot);
});

test.each([
  [['--username', 'ann', '--password-env', 'PASS'], { type: 'basic', username: 'ann', password: '${PASS}' }],
  [['--api-key-env', 'KEY', '--api-key-in', 'query'], { type: 'apiKey', value: '${KEY}', in: 'query' }],
  [
    ['--client-id', 'id', '--client-secret-env', 'S', '--scope', 'a'],
    { type: 'oauth2', clientId: 'id', clientSecret: '${S}', scopes: ['a'] },
  ],
  [['--auth-module', './sign.js'], { type: 'module', path: 'sign.js' }],
  [['--no-auth'], { type: 'none' }],
])('%j sets the credential', async (options, auth) => {
  const w = workspace();
  await w.text('add-api', w.write('api.yaml', DEPOT), ...options);
  expect(w.config().sources.depot.auth).toEqual(auth);
});

test.each([
  [['absent.yaml'], '', /There is no file .*absent.yaml/],
  [['-'], '', /cannot come from a pipe/],
  [['localhost:8080/api'], '', /Start a URL with/],
  [['doc', '--base-url', 'depot.test'], DEPOT, /whole URL/],
  [['doc', '--client-id', 'id'], DEPOT, /needs --client-secret-env/],
  [['doc', '--bearer-env', 'A', '--api-key-env', 'B'], DEPOT, /not bearer and apiKey/],
  [['doc', '--strict'], DEPOT, /version number must be a string/],
  [['doc'], 'openapi: 3.0.3\ninfo:\n\ttitle: x', /not valid YAML at line 3/],
  [['doc'], '{"name": "app"}', /not an API document/],
  [['doc'], '{"mcpServers": {}}', /toolfold import/],
  [['doc'], 'openapi: 4.0.0', /version 4.0.0/],
  [['doc'], '<!DOCTYPE html><script>SwaggerUIBundle({url: "/v3/docs"})</script>', /Swagger UI page.*\n.*\/v3\/docs/],
])('%j on %j exits 2 with the cause and the fix, and writes nothing', async (args, content, message) => {
  const w = workspace();
  w.write('doc', content);
  const { code, stderr } = await w.run('add-api', ...args);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(Object.keys(w.files())).toEqual(['doc']);
});

test('an unreachable URL exits 1 and writes nothing', async () => {
  const w = workspace();
  const server = await loopback();
  await server.close();
  expect(await w.outcome('add-api', server.url)).toMatchObject({ code: 1, error: { code: 'unreachable' } });
  expect(w.files()).toEqual({});
});
