import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, addFiles, json, openapi, posting, swagger } from './support.ts';

const to = (name) => ({ $ref: `#/components/schemas/${name}` });
const shared = (name) => ({ $ref: `#/$defs/${name}` });
const withSchemas = (body, schemas) => openapi({ '/x': posting(body) }, { components: { schemas } });
const bodyOf = ({ tool, schemas }) => schemas[tool.inputSchema.properties.body.$ref.split('/').pop()];

test('only the schemas that an operation reaches are saved, once, cycles included', async () => {
  const Node = { type: 'object', properties: { next: to('Node') } };
  const { schemas } = await add(withSchemas(to('Node'), { Node, Unused: {} }));
  expect(schemas).toEqual({ Node: { type: 'object', properties: { next: shared('Node') } } });
});

test.each([
  ['页«List«茶»»', '页«List«茶»»'],
  ['页«茶»', encodeURIComponent('页«茶»')],
  ['a/b~c', 'a~1b~0c'],
  ['增/删', '增/删'],
  ['100%', '100%'],
  ['a%20b', 'a%20b'],
  ['__proto__', '__proto__'],
  ['example', 'example'],
])('the schema %s is found as %s', async (name, spelling) => {
  const added = await add(withSchemas(to(spelling), { [name]: { type: 'integer' } }));
  expect([bodyOf(added), added.warnings]).toEqual([{ type: 'integer' }, []]);
  expect(Object.keys(added.schemas)[0]).toMatch(/^[\w.-]+$/);
});

test('a chain of thousands of schemas does not exhaust the stack', async () => {
  const chain = Array.from({ length: 8000 }, (_, index) => [`S${index}`, { items: to(`S${(index + 1) % 8000}`) }]);
  expect(Object.keys((await add(withSchemas(to('S0'), Object.fromEntries(chain)))).schemas)).toHaveLength(8000);
});

test('$anchor, $id and a schema’s own $defs are resolved', async () => {
  const schemas = {
    Van: {
      properties: { a: { $ref: '#plate' }, b: { $ref: 'https://depot.test/load' }, c: { $ref: '#/$defs/Door' } },
      $defs: { Door: { type: 'boolean' } },
    },
    Plate: { $anchor: 'plate', type: 'string' },
    Load: { $id: 'https://depot.test/load', type: 'number' },
  };
  const added = await add({ ...withSchemas(to('Van'), schemas), openapi: '3.1.0' });
  const types = Object.values(bodyOf(added).properties).map(({ $ref }) => added.schemas[$ref.split('/').pop()].type);
  expect([types, added.warnings]).toEqual([['string', 'number', 'boolean'], []]);
});

test("Swagger's bare name of a definition is resolved", async () => {
  const paths = { '/x': { post: { parameters: [{ name: 'van', in: 'body', schema: { $ref: 'Van' } }] } } };
  expect(bodyOf(await add(swagger(paths, { definitions: { Van: { type: 'object' } } })))).toEqual({ type: 'object' });
});

test('a large response that many operations share is not saved for each', async () => {
  const Big = json({ enum: Array.from({ length: 1000 }, (_, index) => `value${index}`) });
  const get = { responses: { 200: { $ref: '#/components/responses/Big' } } };
  const paths = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`/x${index}`, { get }]));
  const { text } = await add(openapi(paths, { components: { responses: { Big } } }));
  expect(text.match(/value999/g)).toHaveLength(2);
});

test('references that repeat a large operation past the size limit are refused', async () => {
  const paths = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`/x${index}`, { $ref: '#/x-item' }]));
  const item = { get: { description: 'x'.repeat(2 ** 20) } };
  await expect(add(openapi(paths, { 'x-item': item }))).rejects.toThrow('limit of 128 MB');
});

const manyFiles = {
  'spec dir/api.json': openapi(
    { '/vans': { $ref: 'paths/my%20vans.yaml' } },
    { components: { schemas: { $ref: '../models/index.yaml' } } },
  ),
  'spec dir/paths/my vans.yaml': 'post: {$ref: add.yaml}',
  'spec dir/paths/add.yaml': `
    operationId: addVan
    parameters: [{$ref: '#/x-local/Alias', description: Nearer}]
    requestBody: {content: {application/json: {schema: {$ref: '../api.json#/components/schemas/Van'}, example: {$ref: unread.json}}}}
    x-local: {Alias: {$ref: '#/x-local/Page'}, Page: {name: page, in: query, description: Farther}}`,
  'models/index.yaml': 'Van: {$ref: ./Van.json}',
  'models/Van.json': { properties: { twin: { $ref: '#' }, other: { $ref: 'old/Van.json' } } },
  'models/old/Van.json': { type: 'string' },
};

test('each reference is resolved against the file that holds it', async () => {
  const { tool, schemas, warnings } = await addFiles(manyFiles);
  expect(warnings).toEqual([]);
  expect(tool.remoteName).toBe('addVan');
  expect(tool.inputSchema.properties.page).toEqual({ description: 'Nearer' });
  const follow = (schema) => (schema.$ref ? follow(schemas[schema.$ref.split('/').pop()]) : schema);
  const van = follow(tool.inputSchema.properties.body);
  expect(follow(van.properties.twin)).toBe(van);
  expect(follow(van.properties.other)).toEqual({ type: 'string' });
});

test('the same files give the same bytes in another folder', async () => {
  const [first, second] = await Promise.all([addFiles(manyFiles), addFiles(manyFiles)]);
  expect(first.text).toBe(second.text);
});

test('a broken reference degrades only its own operation, with a warning', async () => {
  const paths = {
    '/a': posting(to('Gone')),
    '/b': posting(to('Loop')),
    '/c': { post: { parameters: [{ $ref: 'absent.yaml#/P' }], requestBody: { $ref: 'broken.yaml' } } },
    '/d': { $ref: '#/constructor' },
    '/e': posting({ type: 'string' }),
  };
  const api = openapi(paths, { components: { schemas: { Loop: to('Loop') } } });
  const { tools, warnings } = await addFiles({ 'api.json': api, 'broken.yaml': 'a: 1\na: 2' });
  expect(tools.map(({ inputSchema }) => inputSchema.properties)).toEqual([
    { body: {} },
    { body: {} },
    { body: {} },
    { body: { type: 'string' } },
  ]);
  expect(warnings).toEqual([
    'POST /a: The reference #/components/schemas/Gone leads nowhere.',
    'POST /b: The reference #/components/schemas/Loop leads only to other references.',
    expect.stringMatching(/^POST \/c: The reference absent.yaml#\/P cannot be followed. There is no such file/),
    expect.stringMatching(/^POST \/c: .*broken.yaml is not valid YAML at line 2/),
    '/d lacks operations: The reference #/constructor leads nowhere.',
  ]);
});

test('a broken reference in a shared schema is reported for each operation that reaches it', async () => {
  const schemas = { A: { properties: { b: to('B'), gone: to('Gone') } }, B: { items: to('A') }, C: { type: 'string' } };
  const paths = { '/a': posting(to('A')), '/b': posting(to('B')), '/c': posting(to('C')), '/d': posting(to('A')) };
  const { warnings } = await add(openapi(paths, { components: { schemas } }));
  expect(warnings).toEqual(
    ['a', 'b', 'd'].map((path) => `POST /${path}: The reference #/components/schemas/Gone leads nowhere.`),
  );
});

test('a pointer that passes through its own reference leads nowhere', async () => {
  const { warnings } = await add(withSchemas(to('A/x'), { A: to('A/y') }));
  expect(warnings).toEqual([expect.stringContaining('A/x leads nowhere')]);
});

test('no value in place of a part of a document makes reading it fail', async () => {
  const sound = JSON.stringify(
    openapi(
      {
        '/x/{id}': {
          parameters: [{ name: 'id', in: 'path', schema: to('A') }],
          post: {
            tags: ['t'],
            operationId: 'x',
            security: [{ key: [] }],
            servers: [{ url: '/{v}', variables: { v: { default: '1' } } }],
            requestBody: { content: { 'multipart/form-data': { schema: to('A'), encoding: { a: {} } } } },
            responses: { 200: json(to('A')) },
          },
        },
      },
      {
        components: {
          schemas: { A: { allOf: [{ properties: { a: { items: to('A') } } }] } },
          securitySchemes: { key: { type: 'apiKey', name: 'k', in: 'query' } },
        },
      },
    ),
  );
  const junk = fc.constantFrom(
    null,
    7,
    true,
    '',
    'text',
    [],
    [null],
    {},
    { $ref: '#' },
    { $ref: 'http://[' },
    { $ref: '%' },
    { toString: 1 },
  );
  const property = fc.asyncProperty(fc.integer({ min: 0, max: 70 }), junk, async (place, value) => {
    let count = 0;
    const spoil = (key, original) => (count++ === place && key !== '' && key !== 'openapi' ? value : original);
    expect((await add(JSON.parse(sound, spoil))).tools.length).toBeLessThanOrEqual(1);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});
