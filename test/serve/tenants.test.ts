import { expect, test } from 'vitest';
import { fromRoot, workspace } from '../support/cli.ts';
import { loopback } from '../support/http.ts';
import { apiWith } from '../support/inputs.ts';
import { serveHttp } from '../support/serve.ts';

const ENV = { OWNER: 'owner-token', RED: 'red-token', BLUE: 'blue-token', TOOLFOLD_TOKEN: 'operator-key' };

/** Red and blue share `depot`, each with its own token. Only red has `vault`. */
async function team({ answer, prepare = async () => undefined } = {}) {
  const upstream = await loopback(answer);
  const w = workspace(ENV);
  const addApi = (name, ...tools) =>
    w.text(
      'add-api',
      w.write(`${name}.json`, apiWith(...tools)),
      '--name',
      name,
      '--base-url',
      upstream.url,
      '--bearer-env',
      'OWNER',
    );
  await addApi('depot', 'weigh', 'lift');
  await addApi('vault', 'unlock_bullion');
  const keyOf = async (...args) => (await w.json('tenant', 'add', ...args)).key;
  const keys = {
    red: await keyOf('red', '--source', '*', '--bearer-env', 'depot=RED'),
    blue: await keyOf('blue', '--source', 'depot', '--source', 'shared*', '--bearer-env', 'depot=BLUE'),
  };
  await prepare(w, upstream);
  const server = await serveHttp(w);
  return { w, upstream, keys, ...server, red: server.as(keys.red), blue: server.as(keys.blue) };
}

test('a key is kept only as a hash, is needed once there are tenants, and stops working when rotated', async () => {
  const { w, keys, request, blue, as } = await team();
  expect(Object.values(w.files()).join()).not.toContain(keys.blue);
  expect([
    (await request('GET /v1/view')).status,
    (await blue('GET /v1/view')).status,
    (await blue('POST /v1/refresh')).status,
  ]).toEqual([401, 200, 403]);
  const { key } = await w.json('tenant', 'rotate', 'blue');
  await expect.poll(async () => (await blue('GET /v1/view')).status).toBe(401);
  expect((await as(key)('GET /v1/view')).status).toBe(200);
});

test('no route tells a tenant of a source that it may not use, and --tenant previews its view', async () => {
  const { w, red, blue } = await team();
  const probe = (request) =>
    Promise.all([
      request('GET /v1/view'),
      request('GET /v1/view?stage=search'),
      request('GET /v1/search?query=unlock'),
      request('GET /v1/search?query=bulion'),
      request('GET /v1/tools/vaul_unlock_bulion'),
      request('POST /v1/call', { tool: 'vaul_unlock_bulion' }),
      request('POST /v1/reply', { name: 'call_api', arguments: { api_name: 'unlock_bulion' } }),
      request('POST /v1/runs', { flat: true }),
    ]).then((answers) => answers.map((answer) => /vault|bullion/.test(JSON.stringify(answer))));
  expect(await probe(red)).toEqual(Array(8).fill(true));
  expect(await probe(blue)).toEqual(Array(8).fill(false));
  expect(await blue('GET /v1/view')).toMatchObject(await w.json('render-instruction', '--tenant', 'blue'));
});

test('each tenant sends its own credential, and one that has none is refused', async () => {
  const { upstream, red, blue, as } = await team({
    async prepare(w, { url }) {
      const route = { connector: 'http', endpoint: `${url}/ping`, headers: { Authorization: 'Bearer ${OWNER}' } };
      await w.text('add-tools', w.write('shared.json', { name: 'ping', description: 'Pings', route }));
      await w.text('tenant', 'set', 'blue', '--secret', 'OWNER=${BLUE}');
      await w.text('add-api', 'vault.json', '--name', 'typed', '--base-url', url);
      w.edit((config) => {
        config.sources.typed.headers = { 'X-Api-Key': 'typed-by-hand' };
      });
    },
  });
  for (const request of [red, blue, as('operator-key')]) await request('POST /v1/call', { tool: 'weigh' });
  await blue('POST /v1/call', { tool: 'ping' });
  for (const tool of ['vault_unlock_bullion', 'typed_unlock_bullion', 'ping']) {
    expect(await red('POST /v1/call', { tool })).toMatchObject({ status: 403, error: { code: 'forbidden' } });
  }
  expect(upstream.requests.map(({ headers }) => headers.authorization.slice('Bearer '.length))).toEqual([
    'red-token',
    'blue-token',
    'owner-token',
    'blue-token',
  ]);
});

test("stored results, fallbacks, runs, connections and the audit trail are a tenant's own", async () => {
  const { red, blue } = await team({
    answer: ({ number }) => (number === 1 ? [200, { rows: Array(9000).fill('red') }] : [503, {}]),
    async prepare(w) {
      await w.text('config', 'set', 'policy', '{"retryTimes": 0, "fallback": {"cacheSeconds": 600}}');
      await w.text('add-mcp', 'shared_notes', '--', process.execPath, fromRoot('samples/notes/server.js'));
      await w.text('mode', 'search');
    },
  });
  const proxy = (request, args) => request('POST /v1/reply', { name: 'call_tool', arguments: args });
  const both = (ask) => Promise.all([red, blue].map(ask));

  const [, result_id] = /result_id\W+([\w-]+)/.exec((await proxy(red, { tool_name: 'weigh' })).text);
  expect(await both((request) => proxy(request, { result_id, select: 'rows[0]' }))).toMatchObject([
    { isError: false },
    { isError: true },
  ]);
  expect(await both((request) => request('POST /v1/call', { tool: 'weigh' }))).toMatchObject([
    { fallback: { kind: 'cached' } },
    { ok: false },
  ]);

  const { run } = await red('POST /v1/runs');
  expect((await blue(`DELETE /v1/runs/${run}`)).status).toBe(404);
  expect(await both((request) => request(`GET /v1/view?run=${run}`))).toMatchObject([{ status: 200 }, { status: 404 }]);

  await red('POST /v1/call', { tool: 'write_note', args: { title: 'plan', text: 'x' }, requestId: 'red-1' });
  expect(
    await both((request) => request('POST /v1/call', { tool: 'read_note', args: { title: 'plan' } })),
  ).toMatchObject([{ ok: true }, { ok: false }]);
  expect(await both((request) => request('GET /v1/trace?requestId=red-1'))).toMatchObject([
    { status: 200 },
    { status: 404 },
  ]);
});

test("a tenant that is given a removed one's name inherits no fallback and no audit trail", async () => {
  const { w, blue, as } = await team({
    answer: ({ number }) => (number === 1 ? [200, { grams: 5 }] : [503, {}]),
    prepare: (w) => w.text('config', 'set', 'policy', '{"retryTimes": 0, "fallback": {"cacheSeconds": 600}}'),
  });
  const asKey = async (...args) => {
    const request = as((await w.json('tenant', ...args)).key);
    await expect.poll(async () => (await request('GET /v1/view')).status).toBe(200);
    return request;
  };
  await blue('POST /v1/call', { tool: 'weigh' });

  const rotated = await asKey('rotate', 'blue');
  expect((await rotated('GET /v1/trace')).calls).toHaveLength(1);
  expect(await rotated('POST /v1/call', { tool: 'weigh' })).toMatchObject({ fallback: { kind: 'cached' } });

  await w.text('tenant', 'remove', 'blue');
  const heir = await asKey('add', 'blue', '--source', 'depot', '--bearer-env', 'depot=BLUE');
  expect((await heir('GET /v1/trace')).calls).toEqual([]);
  expect(await heir('POST /v1/call', { tool: 'weigh' })).toMatchObject({ ok: false });
  expect((await w.json('trace', '--tenant', 'blue')).calls).toHaveLength(3);
});

test("a tenant's rate limit holds over all its tools, and touches no other tenant", async () => {
  const { red, blue } = await team({ prepare: (w) => w.text('tenant', 'set', 'blue', '--rate-limit', '0.001') });
  const answers = [];
  for (const [request, tool] of [
    [blue, 'weigh'],
    [blue, 'lift'],
    [red, 'weigh'],
    [red, 'lift'],
  ])
    answers.push(await request('POST /v1/call', { tool }));
  expect(answers.map(({ status }) => status)).toEqual([200, 429, 200, 200]);
  expect(Number(answers[1].headers.get('retry-after'))).toBeGreaterThan(0);
});

test("a command that a tenant runs does not inherit the gateway's secrets", async () => {
  const route = { connector: 'command', command: [process.execPath, '-p', 'String(process.env.RED)'] };
  const { blue } = await team({
    prepare: (w) => w.text('add-tools', w.write('shared.json', { name: 'env', description: 'Prints', route })),
  });
  expect((await blue('POST /v1/call', { tool: 'shared_env' })).result).toMatch(/^undefined/);
});

test('a tool that leads, at any depth, to one that a tenant lacks is hidden from it', async () => {
  const { red, blue } = await team({
    async prepare(w) {
      const alias = { name: 'open', description: 'Opens', route: { tool: 'vault_unlock_bullion' } };
      await w.text('add-tools', w.write('shared.json', alias));
      const skill = {
        id: 'raid',
        description: 'Raids',
        tools_required: ['shared_open'],
        steps: [{ call: 'shared_open' }],
      };
      await w.text('add-skills', w.write('shared_skills.json', skill));
    },
  });
  expect((await red('GET /v1/skills')).skills).toHaveLength(1);
  expect((await blue('GET /v1/skills')).skills).toEqual([]);
  for (const dryRun of [false, true]) {
    const answer = await blue('POST /v1/call', { tool: 'shared_open', dryRun });
    expect([answer.status, JSON.stringify(answer)]).toEqual([404, expect.not.stringContaining('vault')]);
  }
});
