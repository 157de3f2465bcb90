import { split } from 'shlex';
import { expect, test } from 'vitest';
import { reply } from '../../src/gateway/reply.ts';
import { workspace } from '../support/cli.ts';
import { object, string } from '../support/schemas.ts';
import { scopedAt } from '../support/scoped-gateway.ts';

const node = { $ref: '#/components/schemas/Node' };
const content = { 'application/json': { schema: node } };
const parameters = [
  { name: 'id', in: 'path', required: true, schema: { type: 'integer', minimum: 7 } },
  { name: 'tags[]', in: 'query', required: true, schema: { ...string, example: "it's $HOME" } },
  { name: 'X-Level', in: 'header', schema: { type: 'integer', enum: [1, 2] } },
];
const operation = {
  operationId: 'save',
  summary: 'Save a node',
  parameters,
  requestBody: { required: true, content },
  responses: { 200: { description: 'Saved', content } },
};
const document = {
  openapi: '3.0.3',
  info: { title: 'Nodes', version: '1' },
  paths: { '/nodes/{id}': { put: operation } },
  components: { schemas: { Node: object({ name: string, parent: node }, 'name') } },
};

async function withNodes() {
  const w = workspace();
  await w.text('add-api', w.write('nodes.json', document), '--name', 'nodes', '--base-url', 'http://127.0.0.1:9');
  return w;
}

test('a person gets the parameters by location, the response and a command that runs', async () => {
  const w = await withNodes();
  const text = await w.text('detail', 'PUT /nodes/{id}');
  expect(text).toContain('Path parameters\n  id*: integer (>=7)\n\nQuery parameters\n  tags[]*: string');
  expect(text).toContain('Header parameters\n  X-Level: 1|2\n\nRequest body\n  body*: object\n    name*: string');
  expect(text).toContain('Response: object\n  name*: string\n  parent: _Circular_Reference_');

  const [program, ...args] = split(text.trim().split('\n').at(-1));
  expect([program, ...args]).toEqual(['toolfold', 'call', 'nodes_save', 'id=7', "tags[]=it's $HOME", 'body.name=NAME']);
  expect(await w.text(...args, '--dry-run')).toContain('/nodes/7');
});

test('scripts get schemas that stand alone, and a model gets the signature', async () => {
  const w = await withNodes();
  const detail = await w.json('detail', 'save');
  expect(detail).toMatchObject({ name: 'nodes_save', description: 'Save a node', endpoint: 'PUT /nodes/{id}' });
  expect([detail.inputSchema, detail.outputSchema].map(({ $defs }) => Object.keys($defs))).toEqual([
    ['Node'],
    ['Node'],
  ]);
  expect(JSON.parse(await w.text('detail', 'save', '--schema', '--path', 'body.name'))).toEqual(string);
  expect(await w.text('detail', 'save', '--llm')).toMatch(/^nodes_save PUT \/nodes\/\{id\}\nSave a node\nArguments/);
  expect(await w.outcome('detail', 'save', '--path', 'body.nome')).toMatchObject({
    code: 2,
    error: { hint: 'Did you mean name?' },
  });
});

test("a call in a provider's rewritten keys and enums is mapped back", async () => {
  const w = await withNodes();
  const { tools } = JSON.parse(await w.text('render-instruction', '--flat', '--format', 'gemini'));
  const { properties } = tools[0].functionDeclarations[0].parametersJsonSchema;
  const [tags, level] = ['tags_', 'X_Level_'].map((start) =>
    Object.keys(properties).find((key) => key.startsWith(start)),
  );
  const args = { id: 7, [tags]: 'red', [level]: properties[level].enum[1], body: { name: 'a' } };
  const request = await w.text('call', 'save', '--args', JSON.stringify(args), '--dry-run', '--no-repair');
  expect(decodeURIComponent(request)).toContain('/nodes/7?tags[]=red');
  expect(request).toMatch(/x-level: 2/i);
});

test('--defer leaves all but direct tools to the provider, and needs --flat', async () => {
  const w = await withNodes();
  const { stage, tokens } = await w.json('render-instruction', '--flat');
  expect(await w.json('render-instruction', '--flat', '--format', 'openai')).toMatchObject({ stage, tokens });
  const deferred = async () => (await w.json('render-instruction', '--flat', '--defer', '--format', 'anthropic')).tools;
  expect(await deferred()).toMatchObject([
    { name: 'tool_search_tool_bm25' },
    { name: 'nodes_save', defer_loading: true },
  ]);
  await w.text('govern', 'save', '--exposure', 'direct');
  expect((await deferred()).map(({ name, defer_loading }) => [name, defer_loading])).toEqual([
    ['nodes_save', undefined],
  ]);
  expect(await w.outcome('render-instruction', '--defer')).toMatchObject({ code: 2, error: { code: 'usage' } });
});

test('--llm prints a failure as a model gets it', async () => {
  const w = await withNodes();
  const { code, stdout } = await w.run('detail', 'nodes_sav', '--llm');
  const { text } = await reply(await scopedAt(w.dir), 'get_api_detail', { api_name: 'nodes_sav' }, { stage: 'SEARCH' });
  expect({ code, stdout }).toEqual({ code: 2, stdout: `${text}\n` });
});

test('the command to copy is valid where a list has a least length, or an example has the wrong type', async () => {
  const w = workspace();
  const fields = {
    pair: { type: 'array', minItems: 2, items: { type: 'number' } },
    age: { type: 'integer', examples: ['old'] },
    nothing: { type: 'null' },
    photo: { type: 'string', contentMediaType: 'image/png' },
  };
  const tools = [{ name: 'odd', inputSchema: object(fields, ...Object.keys(fields)) }];
  await w.text('add-tools', w.write('tools.json', { tools }), '--name', 't');
  expect((await w.json('detail', 'odd')).command).toBe(
    "toolfold call t_odd 'pair=[1,1]' age=1 nothing=null photo=@FILE",
  );
});
