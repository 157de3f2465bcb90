import http from 'node:http';
import { describe, expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { loopback } from '../support/http.ts';
import { apiWith } from '../support/inputs.ts';
import { serveHttp } from '../support/serve.ts';

async function depot({ env, answer = () => [200, { grams: 5 }], options = [], isSpawned = false } = {}) {
  const upstream = await loopback(answer);
  const w = workspace(env);
  await w.text('add-api', w.write('in.json', apiWith('weigh', 'lift')), '--name', 'depot', '--base-url', upstream.url);
  return { w, upstream, ...(await serveHttp(isSpawned ? w.spawned : w, ...options)) };
}
const namesFound = async (request, query) =>
  (await request(`GET /v1/search?query=${query}`)).results.map(({ name }) => name);

test('view, search, detail, call and reply give what the commands give', async () => {
  const { w, upstream, request } = await depot();
  expect(await request('GET /v1/view?stage=list')).toMatchObject(await w.json('render-instruction', '--stage', 'list'));
  expect(await request('GET /v1/view?format=openai')).toMatchObject(
    JSON.parse(await w.text('render-instruction', '--format', 'openai')),
  );
  expect(await request('GET /v1/search?query=weigh&limit=1')).toMatchObject(
    await w.json('search', 'weigh', '--limit', '1'),
  );
  expect((await request('GET /v1/tools/GET%20%2Fweigh')).inputSchema).toEqual(
    (await w.json('detail', 'weigh')).inputSchema,
  );

  expect(await request('POST /v1/call', { tool: 'weigh', requestId: 'job-1', select: 'grams' })).toMatchObject({
    ok: true,
    requestId: 'job-1',
    result: 5,
  });
  expect(upstream.requests[0].headers['x-request-id']).toBe('job-1');
  expect((await request('GET /v1/trace?requestId=job-1')).calls).toMatchObject([{ tool: 'depot_weigh', ok: true }]);
  const { text } = await request('POST /v1/reply', { name: 'call_api', arguments: '{"api_name":"weigh"}' });
  expect(`${text}\n`).toBe(await w.text('call', 'weigh', '--llm'));
});

test('add-api loads its document, and the tools from it work', async () => {
  const { url } = await depot({ env: { TOOLFOLD_TOKEN: 'open-sesame', TOOLFOLD_ADMIN_TOKEN: 'root-sesame' } });
  const other = workspace({ KEY: 'open-sesame' });
  expect(
    (await other.json('add-api', `${url}/openapi.json`, '--strict', '--name', 'gate', '--bearer-env', 'KEY')).warnings,
  ).toEqual([]);
  expect(
    (await other.json('call', 'gate_search', 'query=weigh', 'limit=1', 'allWords=true')).result.results,
  ).toHaveLength(1);
  expect((await other.json('call', 'gate_call', 'body.tool=weigh')).result.result).toEqual({ grams: 5 });
});

test('each failure has its status and the one error shape', async () => {
  const { w, request } = await depot({ answer: ({ url }) => (url === '/lift' ? undefined : [404, { why: 'gone' }]) });
  const cases = [
    ['GET /nope', undefined, 404, 'not_found'],
    ['GET /v1/call', undefined, 405, 'usage'],
    ['GET /v1/search?query=a&limit=many', undefined, 400, 'usage'],
    ['POST /v1/call', '{"tool":', 400, 'usage'],
    ['POST /v1/call', { tool: 'weigh', confirm: true }, 400, 'usage'],
    ['POST /v1/call', { tool: 'weigh', requestId: 'a\r\nb' }, 400, 'usage'],
    ['POST /v1/call', { tool: 'x'.repeat(5_000_000) }, 413, 'too_large'],
    ['POST /v1/call', { tool: 'nope' }, 404, 'unknown_tool'],
    ['POST /v1/call', { tool: 'weigh' }, 502, 'http_error'],
    ['POST /v1/admin/govern', { tool: 'weigh' }, 404, 'not_found'],
  ];
  for (const [target, body, status, code] of cases) {
    expect([target, await request(target, body)]).toMatchObject([target, { status, ok: false, error: { code } }]);
  }
  expect((await request('POST /v1/call', '{}', { 'content-type': 'text/plain' })).status).toBe(415);

  await w.text('config', 'set', 'policy.retryTimes', '0');
  await w.text('govern', 'weigh', '--confirm');
  await expect
    .poll(() => request('POST /v1/call', { tool: 'weigh' }))
    .toMatchObject({ status: 403, error: { code: 'needs_confirmation' } });
  expect(await request('POST /v1/call', { tool: 'lift', timeoutMs: 50 })).toMatchObject({
    status: 504,
    error: { code: 'timeout' },
  });
});

describe('the guard', () => {
  const statusWith = (url, headers, method) =>
    new Promise((resolve) =>
      http.request(`${url}/health`, { headers, method }, (response) => resolve(response.resume().statusCode)).end(),
    );

  test('refuses a foreign Host or Origin unless it was allowed', async () => {
    const { url } = await depot({ options: ['--allow-host', 'gate.test', '--allow-origin', 'https://app.test'] });
    const tried = [
      { host: 'evil.test' },
      { host: '127.0.0.1.evil.test' },
      { origin: 'https://evil.test' },
      { origin: 'null' },
    ];
    const allowed = [{ host: 'gate.test:80' }, { host: 'localhost' }, { origin: 'https://app.test' }];
    expect(await Promise.all([...tried, ...allowed].map((headers) => statusWith(url, headers)))).toEqual([
      403, 403, 403, 403, 200, 200, 200,
    ]);
    expect(await statusWith(url, { origin: 'https://app.test' }, 'OPTIONS')).toBe(204);
  });

  test('refuses to bind another address with no token', async () => {
    const w = workspace();
    w.write('toolfold.json', { version: 1 });
    expect(await w.outcome('serve', '--http', '0', '--host', '0.0.0.0')).toMatchObject({
      code: 2,
      error: { hint: expect.stringContaining('TOOLFOLD_TOKEN') },
    });
  });

  test('with a token, needs it for all but health, and the admin token for admin routes', async () => {
    const { request, as } = await depot({
      env: { TOOLFOLD_TOKEN: 'open-sesame', TOOLFOLD_ADMIN_TOKEN: 'root-sesame' },
    });
    const govern = (key) => as(key)('POST /v1/admin/govern', { tool: 'lift', exposure: 'hidden' });
    const answers = [
      request('GET /health'),
      request('GET /v1/view'),
      as('wrong')('GET /v1/view'),
      as('open-sesame')('GET /v1/view'),
      govern('open-sesame'),
      govern('root-sesame'),
    ];
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([200, 401, 401, 200, 403, 200]);
    expect(await namesFound(as('open-sesame'), 'lift')).toEqual([]);
  });
});

test('an admin adds and removes declared HTTP tools, and no other kind', async () => {
  const { w, upstream, as } = await depot({ env: { TOOLFOLD_ADMIN_TOKEN: 'root-sesame' } });
  const admin = as('root-sesame');
  const add = (name, route) => admin('POST /v1/admin/sources/web/tools', { name, description: 'Pings', route });
  const ping = { connector: 'http', endpoint: `${upstream.url}/ping` };
  expect(await Promise.all([add('ping', ping), add('pong', ping)])).toMatchObject([
    { status: 201, tool: 'web_ping' },
    { tool: 'web_pong' },
  ]);
  expect((await w.json('call', 'web_ping')).result).toEqual({ grams: 5 });

  expect((await add('run', { connector: 'command', command: ['node'] })).status).toBe(403);
  expect((await add('read', { ...ping, headers: { 'X-Data': '${file:toolfold.json}' } })).status).toBe(403);
  expect((await add('env', { ...ping, headers: { 'X-Data': '${TOOLFOLD_ADMIN_TOKEN}' } })).status).toBe(403);
  expect((await admin('DELETE /v1/admin/sources/web/tools/ping')).status).toBe(200);
  expect((await w.json('list', '--source', 'web')).tools.map(({ name }) => name)).toEqual(['web_pong']);
});

describe('a changing workspace', () => {
  test('is refreshed by the route and on a timer', async () => {
    const { w, request } = await depot();
    w.write('in.json', apiWith('stack'));
    expect(await request('POST /v1/refresh')).toMatchObject({ status: 200, sources: [{ source: 'depot', ok: true }] });
    expect(await namesFound(request, 'stack')).toEqual(['depot_stack']);

    const timed = await serveHttp(w, '--refresh-every', '100ms');
    w.write('in.json', apiWith('drop'));
    await expect.poll(() => namesFound(timed.request, 'drop')).toEqual(['depot_drop']);
  });

  test('keeps the last good catalog through a broken edit', async () => {
    const { w, request, stderr } = await depot();
    w.write('toolfold.json', '{"version": 1, "sources": ');
    await expect.poll(stderr).toContain('The last good catalog stays in use.');
    expect(await namesFound(request, 'weigh')).toEqual(['depot_weigh']);
  });
});

test.skipIf(process.platform === 'win32')(
  'SIGTERM lets a call in flight finish, takes no new one, and exits 0',
  async () => {
    let finish;
    const held = new Promise((resolve) => {
      finish = () => resolve([200, { done: true }]);
    });
    const { upstream, child, request } = await depot({ answer: () => held, isSpawned: true });
    const inFlight = request('POST /v1/call', { tool: 'weigh' });
    await expect.poll(() => upstream.requests).toHaveLength(1);
    child.kill('SIGTERM');
    await expect.poll(() => request('GET /health').catch(() => 'refused')).toBe('refused');
    finish();
    expect([(await inFlight).result, await child.exited]).toEqual([{ done: true }, 0]);
  },
);
