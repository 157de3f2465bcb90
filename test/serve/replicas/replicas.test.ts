import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { fromRoot, tempDir, workspace } from '../../support/cli.ts';
import { fakeClock } from '../../support/clock.ts';
import { loopback } from '../../support/http.ts';
import { apiWith } from '../../support/inputs.ts';
import { cloneOf, hasRedis, PASSWORD, redisServer } from '../../support/redis.ts';
import { serveHttp } from '../../support/serve.ts';

const ENV = { TOOLFOLD_ADMIN_TOKEN: 'admin-token' };

/**
 * A workspace with one source, and the way to start replicas of it. With `isSpawned` each is a process: for signals, and
 * for state that replicas in one process could share without Redis.
 */
async function team({ reply, policy, isSpawned = false } = {}) {
  const [redis, upstream] = await Promise.all([redisServer(), loopback(reply)]);
  const w = workspace(ENV);
  w.write('in.json', apiWith('weigh', 'lift'));
  await w.text('add-api', 'in.json', '--name', 'depot', '--base-url', upstream.url);
  w.edit((config) => Object.assign(config, { policy }));

  async function replica(folder = cloneOf(w, ENV), ...options) {
    const server = await serveHttp(isSpawned ? folder.spawned : folder, '--state', redis.url, ...options);
    return {
      ...server,
      folder,
      admin: server.as(ENV.TOOLFOLD_ADMIN_TOKEN),
      health: () => server.request('GET /health'),
      call: async (tool, query = '') => (await server.request(`POST /v1/call${query}`, { tool })).status,
    };
  }
  return { w, redis, upstream, replica, pair: () => Promise.all([replica(), replica()]) };
}

const reach = (catalogVersion, ...replicas) =>
  Promise.all(replicas.map(({ health }) => expect.poll(health).toMatchObject({ catalogVersion, state: 'up' })));
const hide = ({ admin }, tool) => admin('POST /v1/admin/govern', { tool, exposure: 'hidden' });

describe.skipIf(!hasRedis)('replicas', () => {
  test('share one rate limit', async () => {
    const { pair, upstream } = await team({ policy: { rateLimit: 0.001, retryTimes: 0 }, isSpawned: true });
    const both = await pair();
    const statuses = await Promise.all(Array.from({ length: 20 }, (_, at) => both[at % 2].call('weigh')));
    expect(statuses.sort()).toEqual([200, ...Array(19).fill(429)]);
    expect(upstream.requests).toHaveLength(1);
  });

  test('share breakers and stored results', async () => {
    const rows = Array.from({ length: 5000 }, (_, id) => ({ id }));
    const { pair } = await team({
      reply: ({ url }) => (url === '/lift' ? [500] : [200, rows]),
      policy: { retryTimes: 0, circuitBreak: { minimumCalls: 2 } },
      isSpawned: true,
    });
    const [a, b] = await pair();
    const ask = async ({ request }, args) => {
      const params = { name: 'call_api', arguments: { api_name: 'depot_weigh', ...args } };
      return (await request('POST /v1/reply', params)).text;
    };
    const [result_id] = /\br[0-9a-f]{12}\b/.exec(await ask(a, {}));
    expect(await ask(b, { result_id, select: '[4321].id' })).toBe('4321');
    expect([await a.call('lift'), await b.call('lift'), await a.call('lift')]).toEqual([502, 502, 503]);
  });

  test('have one catalog version, and a run outlives a refresh and its replica', async () => {
    const { pair } = await team({ isSpawned: true });
    const [a, b] = await pair();
    await reach(1, a, b);
    const { run, view } = await a.request('POST /v1/runs', { flat: true });
    a.folder.write('in.json', apiWith('lift', 'stack'));
    await a.request('POST /v1/refresh');
    await reach(2, a, b);
    expect(await (await fetch(`${b.url}/metrics`)).text()).toContain('\ntoolfold_catalog_version 2\n');
    expect(await b.folder.text('list')).toContain('depot_stack');

    a.child.kill('SIGKILL');
    await a.child.exited;
    expect(await b.request(`GET /v1/view?run=${run}`)).toMatchObject(view);
    expect([await b.call('weigh', `?run=${run}`), await b.call('weigh'), await b.call('stack')]).toEqual([
      200, 404, 200,
    ]);
    await b.request(`DELETE /v1/runs/${run}`);
    expect(await b.call('weigh', `?run=${run}`)).toBe(404);
  });

  test('refuse a run that began on a replica which serves more', async () => {
    const { w, replica } = await team();
    await w.text('govern', 'weigh', '--risk', 'write');
    const [open, strict] = await Promise.all([replica(w), replica(w, '--read-only')]);
    const [wide, narrow] = [await open.request('POST /v1/runs'), await strict.request('POST /v1/runs')];
    expect([await strict.call('weigh', `?run=${wide.run}`), await open.call('weigh', `?run=${narrow.run}`)]).toEqual([
      403, 404,
    ]);
  });

  test('that share a folder count a change once', async () => {
    const { w, replica } = await team();
    const [a, b] = await Promise.all([replica(w), replica(w)]);
    await w.text('govern', 'lift', '--exposure', 'hidden');
    await reach(2, a, b);
    await b.admin('POST /v1/admin/govern', { tool: 'lift', reset: true });
    await reach(3, a, b);
    expect([await a.call('lift'), await b.call('lift')]).toEqual([200, 200]);
  });

  test('find a change whose message was lost', async () => {
    fakeClock('setInterval', 'clearInterval');
    const { pair, redis } = await team();
    const [a, b] = await pair();
    await redis.send('ACL', 'SETUSER', 'default', '-publish');
    await hide(a, 'lift');
    await reach(2, a);
    expect(await b.call('lift')).toBe(200);
    vi.advanceTimersByTime(5000);
    await reach(2, b);
    expect(await b.call('lift')).toBe(404);
  });

  test('bring an older workspace up to date, and lay a newly deployed one over what the admin did', async () => {
    const { w, replica, upstream } = await team();
    const a = await replica();
    const add = (path) =>
      a.admin('POST /v1/admin/sources/extra/tools', {
        name: 'ping',
        description: 'Pings',
        route: { connector: 'http', endpoint: upstream.url + path },
      });
    expect(await add('/ping')).toMatchObject({ status: 201 });
    await reach(2, a);
    const older = await replica();
    expect([(await older.health()).catalogVersion, await older.call('ping')]).toEqual([2, 200]);

    w.edit((config) => Object.assign(config.sources.depot, { deny: ['lift'] }));
    const newer = await replica();
    await reach(3, a, older, newer);
    expect([await a.call('lift'), await newer.call('ping')]).toEqual([404, 200]);

    await add('/pong');
    expect((await a.health()).catalogVersion).toBe(4);
    await reach(4, older);
    await older.call('ping');
    expect(upstream.requests.at(-1).url).toBe('/pong');
  });

  test('put no credential in Redis, and each keeps its own', async () => {
    const { w, replica, redis, upstream } = await team();
    const withKey = (key) => {
      const folder = cloneOf(w, ENV);
      folder.edit((config) => Object.assign(config.sources.depot, { headers: { 'X-Api-Key': key } }));
      return replica(folder);
    };
    const [a, b] = await Promise.all([withKey('secret-of-a'), withKey('secret-of-b')]);
    await reach(1, a, b);
    await hide(a, 'lift');
    await reach(2, a, b);
    await a.call('weigh');
    await b.call('weigh');
    expect(upstream.requests.map(({ headers }) => headers['x-api-key'])).toEqual(['secret-of-a', 'secret-of-b']);
    const values = await redis.send('MGET', ...(await redis.send('KEYS', '*')));
    expect(values.join()).toContain('X-Api-Key');
    expect(values.join()).not.toContain('secret-of');
  });

  test('go on alone while Redis is down, and merge their changes when it is back empty', async () => {
    const { pair, redis } = await team({ policy: { rateLimit: 0.001, retryTimes: 0 } });
    const [a, b] = await pair();
    const { run } = await a.request('POST /v1/runs');
    await redis.stop();
    await expect.poll(a.health).toMatchObject({ status: 200, state: 'down' });
    expect([await a.call('weigh', `?run=${run}`), await a.call('weigh'), await b.call('weigh')]).toEqual([
      200, 429, 200,
    ]);
    expect(await b.call('weigh', `?run=${run}`)).toBe(503);
    expect(await a.request('POST /v1/runs')).toMatchObject({ status: 503, error: { code: 'state_unavailable' } });

    await hide(a, 'lift');
    await hide(b, 'weigh');
    await redis.start();
    await reach(3, a, b);
    expect([await a.call('weigh'), await b.call('lift')]).toEqual([404, 404]);
    expect(a.stderr()).toMatch(/goes on alone[\s\S]*is back/);
  });

  test("serve each other's MCP sessions, and those that they know while Redis is down", async () => {
    const { pair, redis } = await team();
    const [a, b] = await pair();
    const rpc = ({ request }, method, params, session) =>
      request(
        'POST /mcp',
        { jsonrpc: '2.0', id: 1, method, params },
        { accept: 'application/json', ...(session && { 'mcp-session-id': session }) },
      );
    const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    const open = async (server) => (await rpc(server, 'initialize', hello)).headers.get('mcp-session-id');
    const list = async (server, session) => (await rpc(server, 'tools/list', {}, session)).status;

    const before = await open(a);
    expect(await list(b, before)).toBe(200);
    await redis.stop();
    const during = await open(a);
    expect([await list(b, before), await list(a, during), await list(b, during)]).toEqual([200, 200, 404]);
  });

  test.skipIf(process.platform === 'win32')('drain on SIGTERM, and leave their runs to the others', async () => {
    let finish;
    const held = new Promise((resolve) => {
      finish = () => resolve([200, {}]);
    });
    const { pair, upstream } = await team({ reply: () => held, isSpawned: true });
    const [a, b] = await pair();
    const { run } = await a.request('POST /v1/runs');
    const calling = a.call('weigh', `?run=${run}`);
    await expect.poll(() => upstream.requests).toHaveLength(1);
    a.child.kill('SIGTERM');
    await expect.poll(() => a.health().catch(() => 'refused')).toBe('refused');
    finish();
    expect([await calling, await a.child.exited, await b.call('weigh', `?run=${run}`)]).toEqual([200, 0, 200]);
  });

  test('do not start without Redis, and never print its password', async () => {
    const { w, redis } = await team();
    const start = (url) => w.outcome('serve', '--http', '0', '--state', url);
    const wrong = await start(`redis://:not-the-password@127.0.0.1:${redis.port}`);
    await redis.stop();
    const [down, malformed] = [await start(redis.url), await start(`redis://:${PASSWORD}@`)];
    expect([wrong, down, malformed]).toMatchObject([
      { code: 1, error: { code: 'state_unavailable', message: expect.stringContaining('WRONGPASS') } },
      { code: 1, error: { code: 'state_unavailable', message: expect.stringContaining(`127.0.0.1:${redis.port}`) } },
      { code: 2, error: { code: 'usage' } },
    ]);
    expect(JSON.stringify([wrong, down, malformed])).not.toMatch(/word-41|not-the-password/);
  });
});

test('--state names the package to install where the client library is absent', () => {
  const [installed, w] = [tempDir(), workspace({ NODE_PATH: '' })];
  for (const part of ['bin', 'dist', 'package.json'])
    fs.cpSync(fromRoot(part), path.join(installed, part), { recursive: true });
  w.write('toolfold.json', { version: 1 });
  const command = [path.join(installed, 'bin/toolfold.js'), 'serve', '--http', '0', '--state', 'redis://127.0.0.1:9'];
  const { status, stderr } = spawnSync(process.execPath, command, { env: w.env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('npm install @redis/client')]);
});
