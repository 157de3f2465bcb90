import { expect, test } from 'vitest';
import { add, json, OK, openapi, swagger, toolOf } from './support.ts';

const text = { type: 'string' };
const parameter = (name, location, rest = {}) => ({ name, in: location, schema: text, ...rest });
const swaggerTool = (operation, path) => toolOf(operation, path, swagger);

test('an operation gives its name, group, summary and description', async () => {
  const tool = await toolOf({
    operationId: 'vans/add',
    tags: ['fleet', 'other'],
    summary: 'Add a van',
    description: 'It starts \x1b[31midle.',
    deprecated: true,
  });
  expect(tool).toMatchObject({
    remoteName: 'vans/add',
    group: 'fleet',
    endpoint: 'POST /x',
    summary: 'Add a van',
    description: 'Add a van\n\nIt starts \x1b[31midle.',
    deprecated: true,
  });
});

test('HTML in a description becomes text, but a placeholder and code stay', async () => {
  const description = '<p>Lists <a href="/v">vans</a> &amp; <code>cars</code>.</p><p>Send <id> as `<b>`.</p>';
  expect(await toolOf({ description })).toMatchObject({
    summary: 'Lists vans & `cars`.',
    description: 'Lists vans & `cars`.\n\nSend <id> as `<b>`.',
  });
});

test('risk and idempotence come from the method, and a missing id from the method and path', async () => {
  const item = { get: {}, put: {}, post: {}, delete: {}, query: {}, additionalOperations: { COPY: {} }, 'x-note': {} };
  const { tools } = await add(openapi({ '/货车/{id}': item, 'x-other': { get: {} } }, { openapi: '3.2.0' }));
  expect(tools.map(({ remoteName, risk, idempotent }) => [remoteName, risk, idempotent])).toEqual([
    ['get_货车_id', 'read', true],
    ['put_货车_id', 'write', true],
    ['post_货车_id', 'write', undefined],
    ['delete_货车_id', 'destructive', true],
    ['query_货车_id', 'read', true],
    ['copy_货车_id', 'write', undefined],
  ]);
});

test("an operation's parameter replaces its path's, and a header in any case", async () => {
  const item = {
    parameters: [parameter('X-Zone', 'header'), parameter('page', 'query')],
    get: { parameters: [parameter('x-zone', 'header', { required: true, description: 'Where' })] },
  };
  const { tool } = await add(openapi({ '/x': item }));
  expect(tool.inputSchema.properties).toEqual({ 'x-zone': { ...text, description: 'Where' }, page: text });
  expect(tool.inputSchema.required).toEqual(['x-zone']);
});

test('names that collide get their location as a prefix', async () => {
  const parameters = [
    ['id', 'path'],
    ['id', 'query'],
    ['body', 'query'],
    ['path_id', 'header'],
    ['__proto__', 'query'],
  ];
  const tool = await toolOf(
    { parameters: parameters.map(([name, place]) => parameter(name, place)), requestBody: json({}) },
    '/x/{id}',
  );
  expect(Object.entries(tool.locations)).toEqual([
    ['path_path_id', 'path'],
    ['query_id', 'query'],
    ['query_body', 'query'],
    ['path_id', 'header'],
    ['__proto__', 'query'],
    ['body', 'body'],
  ]);
  expect(tool.binding.parameters[1]).toEqual({ name: 'id', in: 'query', argument: 'query_id' });
});

test('the template decides which path parameters there are', async () => {
  const parameters = [parameter('stray', 'path'), parameter('rest', 'path'), parameter('kind', 'query')];
  const tool = await toolOf({ parameters }, '/x/{undeclared}/{rest+}?kind={kind}{&page}');
  expect(tool.locations).toEqual({ undeclared: 'path', rest: 'path', kind: 'query', page: 'query' });
  expect(tool.inputSchema.required).toEqual(['undeclared', 'rest']);
});

test('a location is read in any case, and a parameter without one gives a warning', async () => {
  const parameters = [parameter('a', 'Query'), parameter('b', 'querry')];
  const { tool, warnings } = await add(openapi({ '/x{?a}': { get: { parameters } } }));
  expect(tool.locations).toEqual({ a: 'query' });
  expect(warnings).toEqual([expect.stringContaining('The parameter b is left out')]);
});

test('credentials and ignored headers are not arguments', async () => {
  const names = ['Accept', 'content-type', 'Authorization', 'x-key', 'X-Kept'];
  const parameters = [...names.map((name) => parameter(name, 'header')), parameter('X-Key', 'query')];
  const securitySchemes = { key: { type: 'apiKey', name: 'X-Key', in: 'header' } };
  const { tool } = await add(openapi({ '/x': { get: { parameters } } }, { components: { securitySchemes } }));
  expect(tool.locations).toEqual({ 'X-Kept': 'header', 'X-Key': 'query' });
});

test.each([
  [['application/xml', 'application/x-www-form-urlencoded', 'application/json'], 'application/json'],
  [['application/json-patch+json', 'application/merge-patch+json'], 'application/merge-patch+json'],
  [['application/*+json', 'application/vnd.api+json'], 'application/vnd.api+json'],
  [['text/xml', 'multipart/form-data'], 'multipart/form-data'],
])('of %j, the body is sent as %s', async (types, mediaType) => {
  const tool = await toolOf({ requestBody: { content: Object.fromEntries(types.map((type) => [type, {}])) } });
  expect(tool.binding.body).toEqual({ mediaType });
});

test('an XML body is asked for as text', async () => {
  const tool = await toolOf({ requestBody: { content: { 'text/xml': { schema: { type: 'object' } } } } });
  expect(tool.inputSchema.properties.body.type).toBe('string');
});

test('a query template in a path key gives optional arguments, declared or not', async () => {
  const tool = await toolOf({ parameters: [parameter('size', 'query')] }, '/x/{id}{?page,size,sort*}{&q:3}');
  expect(tool.locations).toEqual({ id: 'path', size: 'query', page: 'query', sort: 'query', q: 'query' });
  expect(tool.inputSchema.required).toEqual(['id']);
});

test('a required body of no stated type takes any JSON', async () => {
  const tool = await toolOf({ requestBody: { required: true, content: {} } });
  expect(tool.binding.body).toEqual({ mediaType: 'application/json' });
});

test('a body that can hold no field is not an argument', async () => {
  const tool = await toolOf({ requestBody: json({ type: 'object', properties: {}, additionalProperties: false }) });
  expect(tool.locations).toEqual({});
});

test("a form's files are found through compositions and lists", async () => {
  const file = { type: 'string', format: 'binary' };
  const schema = { allOf: [{ properties: { note: text, scans: { anyOf: [{ type: 'array', items: file }] } } }] };
  const encoding = { note: { contentType: 'text/markdown' } };
  const tool = await toolOf({ requestBody: { content: { 'multipart/form-data': { schema, encoding } } } });
  expect(tool.binding.body.fields).toEqual({ note: { mediaType: 'text/markdown' }, scans: { file: true } });
});

test.each([
  [['default', '201', '200'], '200'],
  [['2XX', '202', '201'], '201'],
  [['default', '2XX'], '2XX'],
  [['404', 'default'], 'default'],
])('of the responses %j, the output is that of %s', async (statuses, chosen) => {
  const responses = Object.fromEntries(statuses.map((status) => [status, json({ description: status })]));
  expect((await toolOf({ responses })).outputSchema).toEqual({ description: chosen });
});

test('the default response is not the output of an operation that succeeds with no content', async () => {
  expect((await toolOf({ responses: { 204: {}, default: json(text) } })).outputSchema).toBeUndefined();
});

test('an operation that gives no plain JSON accepts what it does give', async () => {
  const responses = { 200: { content: { 'text/csv': {}, 'text/plain': {} } }, 400: json({}) };
  expect((await toolOf({ responses })).binding.accept).toBe('text/csv, text/plain');
});

test("the nearest server wins, and an operation's empty security is kept", async () => {
  const servers = [{ url: 'https://{zone}.test', variables: { zone: { default: 'eu' } } }];
  const { tools } = await add(
    openapi({ '/x': { servers, get: { security: [] }, put: { servers: [{ url: '/v2' }] } } }),
  );
  expect(tools.map(({ binding }) => [binding.server, binding.security])).toEqual([
    [{ url: 'https://{zone}.test', variables: { zone: 'eu' } }, []],
    [{ url: '/v2' }, undefined],
  ]);
});

test.each([
  [{ schemes: ['http', 'https'], basePath: '/v1' }, 'https://depot.test/v1'],
  [{ schemes: ['http'], basePath: 'v1' }, 'http://depot.test/v1'],
  [{}, '//depot.test/'],
  [{ host: undefined, basePath: '/v1' }, '/v1'],
])("Swagger's %j is the server %s", async (rest, url) => {
  expect((await add(swagger({}, rest))).info.meta.server).toEqual({ url });
});

test("Swagger's collection formats become styles", async () => {
  const list = (name, collectionFormat) => ({ name, in: 'query', type: 'array', items: text, collectionFormat });
  const tool = await swaggerTool({ parameters: [list('a'), list('b', 'multi'), list('c', 'tsv')] });
  expect(tool.inputSchema.properties.a).toEqual({ type: 'array', items: text });
  expect(tool.binding.parameters).toEqual([
    { name: 'a', in: 'query', explode: false },
    { name: 'b', in: 'query' },
    { name: 'c', in: 'query', style: 'tabDelimited' },
  ]);
});

test("Swagger's body parameter is the argument body, whatever its name", async () => {
  const parameters = [{ name: 'van', in: 'body', required: true, schema: { type: 'object' } }];
  const tool = await swaggerTool({ parameters, responses: { 200: { schema: text } } });
  expect(tool.inputSchema).toMatchObject({ properties: { body: { type: 'object' } }, required: ['body'] });
  expect(tool.outputSchema).toEqual(text);
});

test("Swagger's form data is multipart when it has a file, whatever it consumes", async () => {
  const field = (name, type, required) => ({ name, in: 'formData', type, required });
  const form = (...parameters) => swaggerTool({ parameters, consumes: ['application/json'], responses: OK });
  const upload = await form(field('scan', 'file', true), field('note', 'string'));
  expect(upload.binding.body).toEqual({
    mediaType: 'multipart/form-data',
    required: true,
    fields: { scan: { file: true } },
  });
  expect(upload.inputSchema.properties.body).toMatchObject({ properties: { scan: text }, required: ['scan'] });
  expect((await form(field('note', 'string'))).binding.body).toEqual({
    mediaType: 'application/x-www-form-urlencoded',
  });
});
