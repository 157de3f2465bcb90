import { expect, test } from 'vitest';
import { workspace } from '../../support/cli.ts';
import { scripted } from '../../support/mcp/servers.ts';

const line = (id, method, params) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
const calling = (id, name, args = {}) => line(id, 'tools/call', { name, arguments: args });

async function withUpstream(settings) {
  const [w, upstream] = [workspace(), scripted(settings)];
  await w.text('add-mcp', 's', '--', ...upstream.command);
  await w.text('mode', 'full');
  return { w, upstream };
}

test('piped requests are answered, bad lines get errors, and nothing else reaches stdout', async () => {
  const { w } = await withUpstream();
  const noisy = `export default [{ name: 'shout', description: 'Shouts', inputSchema: { type: 'object' },
    handler() { console.log('logged'); process.stdout.write('written'); return 'quiet'; } }];`;
  await w.text('add-tools', w.write('noisy.mjs', noisy), '--name', 'n');
  const input = [
    line(1, 'initialize', { protocolVersion: '2024-11-05', capabilities: {} }).replace('\n', '\r\n\n'),
    calling(2, 'n_shout'),
    calling(3, 's_digits', { n: 1 }).replace('"n":1', '"n":9007199254740993'),
    calling(4, 'n_shout', { text: 'a\u2028b' }),
    calling(5, 's_give', { result: { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'AAAA' }] } }),
    line(6, 'constructor'),
    line(7, 'tools/call', {}),
    '{"id":8}\nnot JSON\n',
    calling(9, 's_echo', { message: 'x'.repeat(17 * 2 ** 20) }),
    `[${line(10, 'ping').trim()}]`,
  ].join('');
  const { code, stdout, stderr } = await w.spawned.runWith({ input }, 'serve');
  const messages = stdout
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text));
  const byId = Object.fromEntries(messages.map(({ id, result, error }) => [id, result ?? error?.code]));
  const quiet = { content: [{ text: 'quiet' }] };
  expect(byId).toMatchObject({
    1: { protocolVersion: '2024-11-05' },
    2: quiet,
    4: quiet,
    6: -32601,
    7: -32602,
    8: -32600,
  });
  expect(stdout).toContain('"structuredContent":{"n":9007199254740993}');
  expect(byId[5].content.map(({ type }) => type)).toEqual(['text']);
  expect(
    messages
      .filter(({ id }) => id === null)
      .map(({ error }) => error.code)
      .sort(),
  ).toEqual([-32600, -32700]);
  expect(messages).toContainEqual([{ jsonrpc: '2.0', id: 10, result: {} }]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('logged\nwritten')]);
});

test.each([
  ['the end of input', (child) => child.stdin.end()],
  ...(process.platform === 'win32' ? [] : [['SIGTERM', (child) => child.kill()]]),
])('%s stops it, and an upstream server that is busy and will not go', async (_, stop) => {
  const { w, upstream } = await withUpstream({ stubborn: 'when called' });
  const child = w.spawned.start('serve');
  child.stdin.write(calling(1, 's_wait', { ms: 600_000 }));
  await expect.poll(() => upstream.received('tools/call')).toHaveLength(1);
  stop(child);
  expect(await child.exited).toBe(0);
  await expect.poll(upstream.running).toEqual([]);
});

test('an option for HTTP is refused without --http', async () => {
  const { code, stderr } = await workspace().run('serve', '--allow-origin', 'https://example.com');
  expect([code, stderr]).toEqual([2, expect.stringContaining('--allow-origin has no effect on stdio')]);
});
