import { expect, test } from 'vitest';
import { fromRoot, workspace } from '../../support/cli.ts';
import { apiWith, toolList } from '../../support/inputs.ts';
import { connect, WAYS } from '../../support/mcp/clients.ts';
import { scripted } from '../../support/mcp/servers.ts';
import { serveHttp } from '../../support/serve.ts';

const LOCAL = fromRoot('samples/tools/local.js');

async function everyWay(w, ...flags) {
  const url = `${(await serveHttp(w, ...flags)).url}/mcp`;
  return Promise.all(WAYS.map((way) => connect(w, { ...way, flags, url })));
}

test.each(['full', 'summary', 'list', 'search'])('in %s, every client gets what the commands print', async (stage) => {
  const w = workspace();
  await w.text('add-tools', LOCAL, '--name', 'local');
  await w.text('mode', stage);
  const view = await w.json('render-instruction');
  const calling = (name, args) =>
    stage === 'full' ? [name, args] : ['call_tool', { tool_name: name, tool_args: args }];
  const trips = [
    [['search', 'tax'], 'search_tools', { query: 'tax' }],
    [['detail', 'local_add_tax'], 'get_tool_detail', { tool_name: 'local_add_tax' }],
    [['call', 'local_add_tax', 'cents=200', 'percent=5'], ...calling('local_add_tax', { cents: 200, percent: 5 })],
    [['call', 'local_add_tax', 'cents=200'], ...calling('local_add_tax', { cents: 200 })],
  ].filter(([, name]) => view.tools.some((tool) => tool.name === name));
  expect(trips).toHaveLength({ full: 2, summary: 3, list: 4, search: 4 }[stage]);
  const printed = await Promise.all(trips.map(([command]) => w.run(...command, '--llm')));

  for (const client of await everyWay(w)) {
    expect(client.instruction).toBe(view.instruction);
    expect(await client.tools()).toEqual(view.tools);
    for (const [at, [, name, args]] of trips.entries()) {
      const { content, isError = false } = await client.result(name, args);
      expect([`${content[0].text}\n`, isError]).toEqual([printed[at].stdout, printed[at].code !== 0]);
    }
    expect(client.heard).toEqual({ notices: 0, questions: [], errors: [] });
  }
});

test('--instruction-in tool gives what its preview shows', async () => {
  const w = workspace();
  await w.text('add-api', w.write('api.json', apiWith('weigh')), '--name', 'depot');
  const flags = ['--instruction-in', 'tool'];
  const client = await connect(w, { sdk: '1.x', over: 'stdio', flags });
  const { tools } = await w.json('render-instruction', ...flags);
  expect(tools[0].description).toContain('depot_weigh');
  expect([client.instruction, await client.tools()]).toEqual(['', tools]);
});

test('annotations follow governed risk, and --read-only hides the rest from every route', async () => {
  const w = workspace();
  await w.text('add-tools', LOCAL, '--name', 'local');
  await w.text('mode', 'list');
  await w.text('govern', 'local_add_tax', '--risk', 'destructive', '--exposure', 'direct');
  const [reading, destroying] = [true, false].map((is) => ({ readOnlyHint: is, destructiveHint: !is }));
  expect(await (await connect(w, { sdk: '2.x' })).annotations()).toMatchObject({
    search_tools: reading,
    get_tool_detail: reading,
    call_tool: destroying,
    local_add_tax: destroying,
  });

  const client = await connect(w, { sdk: '1.x', over: 'stdio', flags: ['--read-only'] });
  expect(await client.annotations()).toEqual({
    search_tools: expect.objectContaining(reading),
    get_tool_detail: expect.objectContaining(reading),
    call_tool: reading,
  });
  const args = { cents: 1, percent: 1 };
  expect(await client.text('local_add_tax', args)).toContain('unknown_tool');
  expect(await client.text('call_tool', { tool_name: 'local_add_tax', tool_args: args })).toContain('unknown_tool');
});

test('a notice comes only when the view changes, and a stale instruction is made up for', async () => {
  const w = workspace();
  await w.text('add-tools', LOCAL, '--name', 'local');
  await w.text('config', 'set', 'sources.local.description', 'Small sums');
  await w.text('mode', 'search');
  const clients = await everyWay(w);
  const notices = () => clients.map(({ heard }) => heard.notices);

  await w.text('govern', 'local_add_tax', '--exposure', 'hidden');
  for (const { text } of clients) {
    await expect.poll(() => text('get_tool_detail', { tool_name: 'local_add_tax' })).toContain('unknown_tool');
  }
  expect(notices()).toEqual([0, 0, 0, 0]);

  await w.text('mode', 'summary');
  await expect.poll(notices).toEqual([1, 1, 1, 1]);
  const carried = await w.json('render-instruction', '--instruction-in', 'tool');
  // From revision 2026-07-28 the list must not depend on the connection.
  const { tools: usual } = await w.json('render-instruction');
  expect(await Promise.all(clients.map(({ tools }) => tools()))).toEqual([carried.tools, carried.tools, usual, usual]);

  await w.text('mode', 'search');
  await expect.poll(notices).toEqual([2, 2, 2, 2]);
  const plain = await w.json('render-instruction');
  for (const { tools } of clients) expect(await tools()).toEqual(plain.tools);
});

test("an upstream server's new tool reaches the client, and outlasts a broken edit", async () => {
  const w = workspace();
  await w.text('add-mcp', 's', '--', ...scripted().command);
  await w.text('mode', 'full');
  const { url, stderr } = await serveHttp(w);
  const client = await connect(w, { sdk: '1.x', url: `${url}/mcp` });
  await client.text('s_grow');
  await expect.poll(() => client.heard.notices).toBe(1);
  w.write('toolfold.json', '{ "sources": ');
  await expect.poll(stderr).toContain('last good catalog');
  expect([await client.text('s_grown'), client.heard.notices]).toEqual(['new', 1]);
});

test('/mcp?run= keeps the view that the run began with', async () => {
  const w = workspace();
  await w.text('add-tools', w.write('a.json', toolList('first')), '--name', 'a');
  const { url, request } = await serveHttp(w);
  const { run } = await request('POST /v1/runs');
  const pinned = await connect(w, { sdk: '2.x', url: `${url}/mcp?run=${run}` });
  const free = await connect(w, { sdk: '2.x', url: `${url}/mcp` });
  await w.text('add-tools', w.write('b.json', toolList('second')), '--name', 'b');
  await expect.poll(() => free.heard.notices).toBe(1);
  expect([(await pinned.tools()).map(({ name }) => name), pinned.heard.notices]).toEqual([['a_first'], 0]);
});
