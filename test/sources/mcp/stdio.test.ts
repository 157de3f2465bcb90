import { expect, test, vi } from 'vitest';
import { connectTo } from '../../support/mcp/connection.ts';
import { MODERN, scripted } from '../../support/mcp/servers.ts';

const answering = (name) => ({ onInput: vi.fn(async () => ({ action: 'accept', content: { name } })) });

test('starts on first use, and one process serves many calls at once', async () => {
  const server = scripted();
  const { text, connection } = await connectTo(server.command);
  expect(server.running()).toEqual([]);
  const messages = Array.from({ length: 200 }, (_, at) => `é ${at}`);
  expect(await Promise.all(messages.map((message) => text('echo', { message })))).toEqual(messages);
  expect(server.running()).toHaveLength(1);
  await connection.close();
  expect([server.pids().length, server.running()]).toEqual([2, []]);
});

test('a crash fails the call in flight with delivery unknown, and the next call succeeds', async () => {
  const { text } = await connectTo(scripted().command);
  const before = await text('pid');
  await expect(text('crash')).rejects.toMatchObject({
    message: expect.stringMatching(/exited with code 3.*out of cheese/s),
    details: { delivery: 'unknown' },
  });
  expect(await text('pid')).not.toBe(before);
});

test.each([false, true])('a result arrives whole (2026-07-28: %s)', async (modern) => {
  const { call } = await connectTo(scripted({ modern }).command);
  const content = [
    { type: 'image', data: 'AAAA', mimeType: 'image/png' },
    { type: 'resource', resource: { uri: 'note://a', text: 'x'.repeat(11 * 2 ** 20) } },
    { type: 'hologram', depth: 3 },
  ];
  const result = { content, structuredContent: { total: 0 }, _meta: { own: true } };
  expect(await call('give', { result })).toEqual(result);
  expect((await call('digits', { n: 9007199254740993n })).structuredContent).toEqual({ n: 9007199254740993n });
});

test('a failure that the server reports is answered, and carries what it sent', async () => {
  const { call } = await connectTo(scripted().command);
  const result = { content: [{ type: 'text', text: 'No such note' }], isError: true };
  await expect(call('give', { result })).rejects.toMatchObject({
    code: 'tool_error',
    message: 'give failed: No such note',
    details: { delivery: 'answered', output: { value: result } },
  });
  await expect(call('missing')).rejects.toMatchObject({ code: 'tool_error', details: { delivery: 'answered' } });
  await expect(call('echo', { message: 'long enough' }, { maxResponseBytes: 10 })).rejects.toMatchObject({
    code: 'too_large',
  });
});

test('every progress report arrives, and cancelling tells the server and keeps it', async () => {
  const server = scripted();
  const { text } = await connectTo(server.command);
  const reports = [];
  await text('wait', { ms: 1, steps: 3 }, { onProgress: ({ progress }) => reports.push(progress) });
  expect(reports).toEqual([1, 2, 3]);

  const stop = new AbortController();
  const fields = { signal: stop.signal, onProgress: () => stop.abort(new Error('Enough')) };
  await expect(text('wait', { ms: 20, steps: 1000 }, fields)).rejects.toThrow('Enough');
  expect(await text('count')).toBe('1');
  expect([server.received('notifications/cancelled').length, server.pids().length]).toEqual([1, 2]);
});

test('an elicitation goes to the call that caused it, and to nobody when that is not certain', async () => {
  const { text } = await connectTo(scripted().command);
  const [bystander, asker] = [answering('wrong'), answering('Ada')];
  const both = [text('wait', { ms: 50 }, bystander), text('ask', { message: 'Who?' }, asker)];
  expect(await Promise.all(both)).toEqual(['done', 'Ada']);
  expect(bystander.onInput).not.toHaveBeenCalled();
  expect(asker.onInput).toHaveBeenCalledWith(expect.objectContaining({ message: 'Who?' }));

  const twins = ['A?', 'B?'].map((message) => text('ask', { message }, answering(`To ${message}`)));
  const [first, second] = await Promise.all(twins);
  expect(first).toBe('cancel');
  expect(second).toMatch(/^(cancel|To B\?)$/);
  expect(await text('ask', { message: 'Anyone?' })).toBe('cancel');
});

test('input_required is answered by the user, or cancelled where there is none', async () => {
  const { text } = await connectTo(MODERN);
  expect(
    await Promise.all([text('greet', {}, answering('Ada')), text('greet', {}, answering('Bo')), text('greet')]),
  ).toEqual(['Hello, Ada', 'Hello, Bo', 'Hello, stranger']);
});

test('a changed list is announced, and read from the process that changed', async () => {
  const onToolsChanged = vi.fn();
  const { text } = await connectTo(scripted().command, { onToolsChanged });
  await text('grow');
  await expect.poll(() => onToolsChanged.mock.calls.length).toBe(1);
  const { tools } = await onToolsChanged.mock.calls[0][0]();
  expect(tools.at(-1).summary.remoteName).toBe('grown');
});

test("a server gets its own variables and the proxy settings, but not others' secrets", async () => {
  const env = { HTTPS_PROXY: 'http://127.0.0.1:9', OTHER_TOKEN: 'theirs', MINE: 'given' };
  const { text } = await connectTo(scripted().command, { env, config: { env: { OWN: '${MINE}' } } });
  const seen = await Promise.all(['HTTPS_PROXY', 'OTHER_TOKEN', 'OWN'].map((name) => text('env', { name })));
  expect(seen).toEqual([env.HTTPS_PROXY, 'undefined', 'given']);
});

test('content that is bare text or a lone block is not lost', async () => {
  const { call } = await connectTo(scripted().command);
  const block = { type: 'text', text: 'hello' };
  for (const content of ['hello', block, ['hello']])
    expect(await call('give', { result: { content } })).toEqual({ content: [block] });
});
