import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { localGateway, refusal } from '../../support/local.ts';

const zodFrom = (name) => `import z from '${pathToFileURL(createRequire(import.meta.url).resolve(name))}';`;
const tool = (name) => `{ name: '${name}', description: 'A tool', handler: () => 1 }`;
const namesOf = ({ gateway }) => gateway.scoped().catalog.tools.map(({ remoteName }) => remoteName);

test.each([
  ['m.mjs', `export default ${tool('a')}`, ['a']],
  ['m.mjs', `export default { tools: [${tool('a')}, ${tool('b')}] }`, ['a', 'b']],
  ['m.mjs', `export const x = ${tool('a')}, limit = { max: 3 }; export default [x];`, ['a']],
  ['m.mjs', "export const b = { description: 'B', parameters: {}, execute() {} }", ['b']],
  ['m.cjs', `module.exports = [${tool('a')}]`, ['a']],
])('%s with %s gives %j', async (file, code, names) => {
  const g = await localGateway();
  await g.add(file, code);
  expect(namesOf(g)).toEqual(names);
});

const FIELDS =
  "{ word: z.string().refine((w) => w !== 'no', 'is barred').describe('A word'), n: z.number().default(2) }";

test.each([
  ['zod3', `z.object(${FIELDS})`],
  ['zod', `z.object(${FIELDS})`],
  ['zod3', FIELDS],
  ['zod', FIELDS],
])('a schema of %s, as %s, is described and applied', async (zod, schema) => {
  const g = await localGateway();
  await g.add(
    'm.mjs',
    `${zodFrom(zod)} export const t = { description: 'T', inputSchema: ${schema}, handler: (a) => a };`,
  );
  const { catalog } = g.gateway.scoped();
  expect(catalog.definition(catalog.tools[0]).inputSchema).toMatchObject({
    properties: { word: { type: 'string', description: 'A word' }, n: { type: 'number', default: 2 } },
    required: ['word'],
  });
  expect(await g.result('t', { word: 'a' })).toEqual({ word: 'a', n: 2 });
  expect((await g.attempt('t', { word: 'no' })).error).toMatchObject({
    code: 'invalid_arguments',
    message: 'word: is barred',
  });
});

test("a handler gets the request id, a signal and the caller's context", async () => {
  const g = await localGateway();
  const handler = '(_, { requestId, signal, context }) => [requestId, signal.aborted, context, new Date(0)]';
  await g.add('m.mjs', `export const t = { description: 'T', handler: ${handler} };`);
  const options = { requestId: 'r1', caller: { context: { user: 'u' } } };
  expect(await g.result('t', {}, options)).toEqual(['r1', false, { user: 'u' }, '1970-01-01T00:00:00.000Z']);
});

test.each([
  ["() => { throw new Error('out of tea') }", 'out of tea'],
  ["() => ({ isError: true, content: [{ type: 'text', text: 'no' }] })", 'no'],
  ['() => { const a = {}; a.a = a; return a }', 'The handler ran, but its result cannot be written as JSON.'],
])('the handler %s fails as a tool', async (handler, message) => {
  const g = await localGateway();
  await g.add('m.mjs', `export const t = { description: 'T', handler: ${handler} };`);
  expect((await g.attempt('t')).error).toMatchObject({ code: 'tool_error', message });
});

test.each([
  ['export const a = 1', 'There are no tools in m.mjs'],
  ["export default { name: 'a', description: 'A', inputSchema: {} }", 'm.mjs, tool a: "handler" is missing'],
  ["export default { name: 'a', handler() {} }", 'm.mjs, tool a: "description" is missing'],
  [`export default [${tool('a')}, ${tool('a')}]`, 'a is declared twice'],
  ["throw new Error('broken')", 'Cannot load m.mjs: broken'],
])('%s is refused', async (code, expected) => {
  expect(await refusal((await localGateway()).add('m.mjs', code))).toContain(expected);
});

test('a saved list keeps its good entries, and cannot be called', async () => {
  const g = await localGateway();
  const tools = [{ name: 'a', annotations: { readOnlyHint: true } }, { description: 'No name' }, { name: 'a' }];
  const { warnings } = await g.add('s.json', { jsonrpc: '2.0', id: 1, result: { tools } });
  expect(warnings).toHaveLength(2);
  expect(g.gateway.scoped().catalog.tools).toMatchObject([{ name: 's_a', risk: 'read' }]);
  expect((await g.attempt('a')).error.code).toBe('not_callable');
});
