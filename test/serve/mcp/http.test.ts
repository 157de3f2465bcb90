import { once } from 'node:events';
import net from 'node:net';
import { expect, test } from 'vitest';
import { workspace } from '../../support/cli.ts';
import { connect, messagesOf, rawClient } from '../../support/mcp/clients.ts';
import { scripted } from '../../support/mcp/servers.ts';
import { serveHttp } from '../../support/serve.ts';

const ACCEPTED = { confirm: { action: 'accept', content: { confirm: true } } };

/** Red and blue share a server whose `count` needs confirmation. */
async function team({ flags = [], isSpawned = false } = {}) {
  const [w, upstream] = [workspace(), scripted()];
  await w.text('add-mcp', 's', '--', ...upstream.command);
  await w.text('mode', 'full');
  await w.text('govern', 's_count', '--confirm');
  const keys = {};
  for (const name of ['red', 'blue']) keys[name] = (await w.json('tenant', 'add', name, '--source', 's')).key;
  const { url, child } = await serveHttp(isSpawned ? w.spawned : w, ...flags);
  const [red, blue] = Object.values(keys).map((key) => rawClient(`${url}/mcp`, key));
  return { w, upstream, keys, url: `${url}/mcp`, child, red, blue };
}

test("a confirmation's state cannot be forged, moved or used again", async () => {
  const { red, blue, upstream } = await team();
  const call = { name: 's_count', arguments: { a: 1, b: 2 }, inputResponses: ACCEPTED };
  const { result: first } = await red.modern('tools/call', call);
  expect(first.resultType).toBe('input_required');
  const { result } = await red.modern('tools/call', { ...call, inputResponses: {}, requestState: first.requestState });
  expect(result.inputRequests).toEqual(first.inputRequests);

  const answered = { ...call, requestState: result.requestState };
  const refused = await Promise.all([
    red.modern('tools/call', { ...answered, requestState: 'made-up' }),
    red.modern('tools/call', { ...answered, requestState: first.requestState }),
    red.modern('tools/call', { ...answered, arguments: { a: 1, b: 3 } }),
    red.modern('tools/call', { ...answered, name: 's_pid' }),
    blue.modern('tools/call', answered),
  ]);
  expect(refused.map(({ error }) => error.code)).toEqual(Array(5).fill(-32602));
  expect(upstream.received('tools/call')).toEqual([]);

  const racing = await Promise.all(
    [1, 2, 3].map(() => red.modern('tools/call', { ...answered, arguments: { b: 2, a: 1 } })),
  );
  expect(racing.map((each) => each.result?.content[0].text ?? each.error.code).sort()).toEqual([-32602, -32602, '1']);
  expect(upstream.received('tools/call')).toHaveLength(1);
});

test('a yes does not run a tool that was hidden while the question waited', async () => {
  const { w, red, upstream } = await team();
  const call = { name: 's_count', arguments: {} };
  const { requestState } = (await red.modern('tools/call', call)).result;
  await w.text('govern', 's_count', '--exposure', 'hidden');
  await expect.poll(async () => JSON.stringify(await red.modern('tools/list'))).not.toContain('s_count');
  const { result } = await red.modern('tools/call', { ...call, requestState, inputResponses: ACCEPTED });
  expect([result.content[0].text, upstream.received('tools/call')]).toEqual([
    expect.stringContaining('unknown_tool'),
    [],
  ]);
});

const ping = async (client, session) => (await client.legacy('ping', {}, session)).status;

test('a session belongs to its tenant, and ends when it is deleted', async () => {
  const { red, blue, url } = await team();
  const [kept, deleted] = [await red.open(), await red.open()];
  await red.send('DELETE', undefined, deleted);
  expect([
    await ping(red, deleted),
    await ping(blue, kept),
    await ping(rawClient(url), kept),
    await ping(red, kept),
  ]).toEqual([404, 404, 401, 200]);
});

test('a session ends after --session-idle', async () => {
  const { red } = await team({ flags: ['--session-idle', '1ms'] });
  const session = await red.open();
  await expect.poll(() => ping(red, session)).toBe(404);
});

test("a rotated or removed key ends its streams, and one tenant's change is no news to another", async () => {
  const { w, red, keys, url } = await team();
  const streams = [await red.send('GET', undefined, await red.open()), await red.listen()];
  const blue = await connect(w, { sdk: '2.x', url, key: keys.blue });
  const { key } = await w.json('tenant', 'rotate', 'red');
  for (const stream of streams) expect(await stream.text()).not.toContain('list_changed');

  const again = await rawClient(url, key).listen();
  await w.text('tenant', 'remove', 'red');
  expect(await again.text()).toContain('"resultType":"complete"');
  expect([await blue.text('s_echo', { message: 'here' }), blue.heard.notices]).toEqual(['here', 0]);
});

test('headers that differ from the body, and unknown revisions and methods, are refused', async () => {
  const { red } = await team();
  const outcomes = await Promise.all([
    red.modern('tools/call', { name: 's_pid' }, { 'mcp-name': 's_echo' }),
    red.modern('tools/list', {}, { 'mcp-protocol-version': '2025-11-25' }),
    red.legacy('tools/list', {}, { 'mcp-protocol-version': '1999-01-01' }),
    red.legacy('tools/list', {}, { 'mcp-protocol-version': '2026-07-28' }),
    red.modern('tasks/list'),
  ]);
  expect(outcomes.map(({ status, error }) => `${status} ${error.code}`)).toEqual([
    '400 -32020',
    '400 -32020',
    '400 -32022',
    '400 -32602',
    '404 -32601',
  ]);
});

test.skipIf(process.platform === 'win32')('SIGTERM closes streams and questions, and lets a call finish', async () => {
  const { red, child, upstream, url } = await team({ isSpawned: true });
  const unused = net.connect(new URL(url).port, '127.0.0.1').resume();
  const session = await red.open();
  const streams = [await red.send('GET', undefined, session), await red.listen()];
  const call = { jsonrpc: '2.0', id: 7, method: 'tools/call', params: { name: 's_count' } };
  const asking = messagesOf(await red.send('POST', call, session));
  expect((await asking.next()).value.method).toBe('elicitation/create');
  const slow = red.modern('tools/call', { name: 's_wait', arguments: { ms: 1000 } });
  await expect.poll(() => upstream.received('tools/call')).toHaveLength(1);

  child.kill();
  await once(unused, 'close');
  // A stream that was cut, and not closed, would throw.
  await Promise.all(streams.map((stream) => stream.text()));
  expect((await asking.next()).value.method).toBe('notifications/cancelled');
  expect((await asking.next()).value.result.isError).toBe(true);
  expect((await slow).result.content[0].text).toBe('done');
  expect([await child.exited, upstream.running()]).toEqual([0, []]);
});
