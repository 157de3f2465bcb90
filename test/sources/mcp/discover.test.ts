import { expect, test } from 'vitest';
import { discover } from '../../support/mcp/connection.ts';
import { scripted } from '../../support/mcp/servers.ts';

const tool = (name, fields) => ({ name, inputSchema: { type: 'object' }, ...fields });
const listing = (pages, settings) => discover(scripted({ pages, ...settings }).command);
const names = ({ tools }) => tools.map(({ summary }) => summary.remoteName);

test('reads every page, past the 64 where the SDK stops', async () => {
  const page = (at) => [at || '', { tools: [tool(`t${at}`)], nextCursor: at < 69 ? String(at + 1) : undefined }];
  const found = await listing(Object.fromEntries(Array.from({ length: 70 }, (_, at) => page(at))));
  expect([found.tools.length, found.warnings]).toEqual([70, []]);
});

test('stops at a cursor that comes again', async () => {
  const found = await listing({
    '': { tools: [tool('a')], nextCursor: 'x' },
    x: { tools: [tool('b')], nextCursor: 'y' },
    y: { tools: [tool('a')], nextCursor: 'x' },
  });
  expect(names(found)).toEqual(['a', 'b']);
  expect(found.warnings).toEqual([expect.stringContaining('repeated a cursor')]);
});

test.each([false, true])('a bad tool costs only itself (2026-07-28: %s)', async (modern) => {
  const tools = [
    null,
    { description: 'No name' },
    tool('broken', { inputSchema: 'text' }),
    { name: 'bare', description: 7 },
    tool('bad_output', { outputSchema: 5 }),
    tool('bare'),
  ];
  const found = await listing({ '': { tools } }, { modern });
  expect(names(found)).toEqual(['bare', 'bad_output']);
  expect(found.warnings).toEqual([
    'Left out tool number 1: it has no name.',
    'Left out tool number 2: it has no name.',
    'Left out broken: its inputSchema is not a schema.',
    'Left out the outputSchema of bad_output: it is not a schema.',
    'The server lists bare twice. The first is kept.',
  ]);
  expect(found.info.meta).toEqual({ transport: 'stdio', handshake: modern ? 'discover' : 'initialize' });
});

test('risk and idempotence come from annotations, and are write when unknown', async () => {
  const hints = [
    undefined,
    { readOnlyHint: true },
    { destructiveHint: true },
    { idempotentHint: true },
    { readOnlyHint: 'no' },
  ];
  const { tools } = await listing({ '': { tools: hints.map((annotations, at) => tool(`t${at}`, { annotations })) } });
  expect(tools.map(({ summary }) => [summary.risk, summary.idempotent ?? false])).toEqual([
    ['write', false],
    ['read', true],
    ['destructive', false],
    ['write', true],
    ['write', false],
  ]);
});

test('a program that never answers is given up on, and ended', async () => {
  const silent = [process.execPath, '-e', 'setInterval(() => {}, 1000)'];
  await expect(discover(silent, { config: { policy: { timeoutMs: 100 } } })).rejects.toMatchObject({ code: 'timeout' });
});
