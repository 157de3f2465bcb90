import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withPairs } from '../../commands/call/pairs.ts';
import { ArgumentSchema } from '../../src/call/arguments/place.ts';
import { openapi, operation, parameter, queryOf, served } from '../support/api.ts';
import { apiGateway, stall } from '../support/calls.ts';
import { workspace } from '../support/cli.ts';
import { spawnedTerminalIn, terminalIn } from '../support/interactive.ts';
import { official } from '../support/mcp/servers.ts';

const object = (properties) => ({ type: 'object', properties });
const [integer, string] = [{ type: 'integer' }, { type: 'string' }];
const body = object({ title: string, ids: { type: 'array', items: integer }, rows: { items: object({ n: integer }) } });
const root = ArgumentSchema.of(
  object({ s: string, n: { type: ['integer', 'null'] }, 'a.b': string, any: {}, body }),
  () => {},
);

test.each([
  ['s=123 n=123', { s: '123', n: 123 }],
  ['s=null n=null', { s: 'null', n: null }],
  ['s= n=9007199254740993', { s: '', n: 9007199254740993n }],
  ['s=a=b a.b=1', { s: 'a=b', 'a.b': '1' }],
  ['s=@@home', { s: '@home' }],
  ['body.title=1.10 body.ids=1 body.ids=2', { body: { title: '1.10', ids: [1, 2] } }],
  ['body.ids=[1,2] body.rows[0].n=3', { body: { ids: [1, 2], rows: [{ n: 3 }] } }],
  ['any.a=true any.b=007 any.c={"d":1}', { any: { a: true, b: '007', c: { d: 1 } } }],
  ['title=12 S=12', { title: '12', S: '12' }],
  ['__proto__.x=1', JSON.parse('{"__proto__": {"x": 1}}')],
])('%s is typed by the schema', async (line, expected) => {
  expect(await withPairs({}, line.split(' '), root, {})).toEqual(expected);
});

test('key=value is merged over --args, @file is read only there, and long integers keep their digits', async () => {
  const { runWith, write, requests } = await apiGateway(() => [200, '{"id":9007199254740993}']);
  write('title.txt', '\ufeffhé');
  const input = '{"body": {"title": "old", "team": "@title.txt", "count": 9007199254740995}}';
  const { stdout } = await runWith({ input }, 'call', 'write', 'body.title=@title.txt', '--args', '-', '--json');
  expect(requests[0].body).toBe('{"title":"hé","team":"@title.txt","count":9007199254740995}');
  expect(stdout).toContain('"result":{"id":9007199254740993}');
});

test('a list for a filter that takes text is joined if the document says how, and else is warned of', async () => {
  const parameters = [
    parameter('query', 'tags', { description: 'Names, separated by commas' }),
    parameter('query', 'q'),
  ];
  const api = await served(openapi({ '/rows': { get: operation('rows', { parameters }) } }), (got) => [
    200,
    queryOf(got),
  ]);
  const { result, warnings } = await api.json('call', 'rows', 'tags=["a","b"]', 'q=["c"]');
  expect(result).toEqual({ tags: 'a,b', q: '["c"]' });
  expect(warnings).toEqual([expect.stringMatching(/^q takes text/)]);
});

test('text that starts with @ and names no file is told how to be text', async () => {
  const { run, requests } = await apiGateway();
  expect([(await run('call', 'write', 'body.title=@bob hello')).stderr, requests]).toEqual([
    expect.stringContaining('write @@'),
    [],
  ]);
});

test('bytes go up from @file and come down to --output unchanged', async () => {
  const bytes = Buffer.from([0x89, 0, 0xff, 0xfe]);
  const { text, write, dir, requests } = await apiGateway(() => [200, bytes, { 'content-type': 'image/png' }]);
  write('in.png', bytes);
  await text('call', 'upload', 'body.file=@in.png', '--output', 'out.png');
  expect(requests[0].bytes.includes(bytes)).toBe(true);
  expect(requests[0].body).toMatch(/filename="in.png"\r\ncontent-type: image\/png/i);
  expect(fs.readFileSync(path.join(dir, 'out.png'))).toEqual(bytes);
});

test('a slip in the command, a dry run and a call that needs confirmation all send nothing', async () => {
  const { run, requests } = await apiGateway(undefined, { tools: { write: { confirm: true } } });
  const lines = [
    'read oops',
    'read --args {',
    'read --select [',
    'read -o no/such',
    'raed',
    'write',
    'write --dry-run',
  ];
  const runs = await Promise.all(lines.map((line) => run('call', ...line.split(' '))));
  expect(runs.map(({ code }) => code)).toEqual([2, 2, 2, 2, 2, 4, 0]);
  expect(runs.at(-2).stderr).toMatch(/Ask the person/);
  expect(runs.at(-2).stderr).not.toMatch(/--yes/);
  expect(runs.at(-1).stdout).toMatch(/^POST http:.*\/things\n/);
  expect(requests).toEqual([]);
});

test('a person gets all of a result without its control characters, and a model a part', async () => {
  const whole = `\x1b[2J${'word '.repeat(5000)}`;
  const { text } = await apiGateway(() => [200, whole, { 'content-type': 'text/plain' }]);
  const [person, model] = await Promise.all([text('call', 'read'), text('call', 'read', '--llm')]);
  expect(person).toBe(`${whole.slice(4)}\n`);
  expect(model.length).toBeLessThanOrEqual(8001);
  expect(model).toContain('_truncated');
  expect(model).not.toContain('\x1b');
});

test('--intent runs a clear winner that only reads, and else lists the candidates', async () => {
  const { outcome, requests } = await apiGateway(() => [200, { a: [1, 2] }]);
  const read = await outcome('call', '--intent', 'things on the shelf', 'id=3', '--select', 'a[1]');
  expect(read).toMatchObject({ code: 0, tool: 'api_read', result: 2 });
  const write = await outcome('call', '--intent', 'store a parcel');
  expect(write).toMatchObject({ code: 2, error: { message: expect.stringContaining('- api_write (write)') } });
  expect(requests.map(({ url }) => url)).toEqual(['/things?id=3']);
});

test.skipIf(process.platform === 'win32')('Ctrl-C cancels a call, and the audit log says so', async () => {
  const { spawned, requests, gateway } = await apiGateway(stall);
  const child = spawned.start('call', 'read');
  await expect.poll(() => requests.length, { timeout: 20_000 }).toBe(1);
  child.kill('SIGINT');
  expect(await child.exited).toBe(130);
  expect(gateway.audit.read('call')).toMatchObject([{ error: { code: 'cancelled' } }]);
});

test('a handler that ignores its timeout does not hold the command', async () => {
  const { write, text, outcome } = workspace().spawned;
  const handler = '() => new Promise(() => setInterval(() => {}, 1000))';
  await text(
    'add-tools',
    write('t.mjs', `export default [{ name: 'hang', description: 'Hangs', handler: ${handler} }]`),
  );
  expect(await outcome('call', 'hang', '--timeout', '500')).toMatchObject({ code: 1, ok: false });
});

test('a terminal is asked to confirm', async () => {
  const place = await apiGateway(undefined, { tools: { write: { confirm: true } } });
  const terminal = spawnedTerminalIn(place, ['call', 'write', 'body.title=Hello']);
  expect(await terminal.until('Send this call?')).toContain('Hello');
  expect(place.requests).toEqual([]);
  terminal.press('y\r');
  expect(await terminal.exited).toBe(0);
  expect(place.requests).toHaveLength(1);

  await place.text('call', 'write', '--yes');
  const steps = place.gateway.audit.read('call').flatMap(({ steps }) => steps.filter(({ step }) => step === 'confirm'));
  expect(steps.map(({ detail }) => detail).sort()).toEqual(['agreed on a terminal', 'agreed with --yes']);
});

test("a tool's request for input is asked on a terminal", async () => {
  const place = workspace();
  await place.text('add-mcp', 'all', '--', ...official('everything'));
  const terminal = terminalIn(place, ['call', 'trigger-elicitation-request'], { columns: 200, rows: 80 });
  await terminal.until('Answer it?');
  terminal.press('y\r');
  await terminal.until('legal name');
  terminal.press('Ada\r');
  const skipping = setInterval(() => terminal.press('\r'), 50);
  expect(await terminal.exited.finally(() => clearInterval(skipping))).toBe(0);
  expect(terminal.written).toContain('"name": "Ada"');
});
