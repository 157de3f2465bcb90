import { expect, test } from 'vitest';
import { add, addFiles, OK, openapi, posting, swagger } from './support.ts';

const strict = { strict: true };
const get = (rest) => ({ get: { responses: OK, ...rest } });
const page = { name: 'page', in: 'query', schema: { type: 'integer' } };
const VERSIONS = ['3.0.3', '3.1.0', '3.2.0'];

test.each(VERSIONS)('a sound document of version %s passes', async (version) => {
  const paths = { '/x': { ...get({ parameters: [page] }), ...posting({ type: 'object' }) } };
  expect((await add(openapi(paths, { openapi: version }), strict)).tools).toHaveLength(2);
});

test.each(VERSIONS)('in version %s, a fault is named by its place, and only with strict', async (version) => {
  const document = openapi({ '/x': get({ sumary: 'Typo' }) }, { openapi: version });
  await expect(add(document, strict)).rejects.toThrow(/1 place:\n {2}paths\.\/x\.get must not have the key sumary\.$/);
  expect((await add(document)).tools).toHaveLength(1);
});

test('a fault in a parameter is not blamed on its location', async () => {
  const parameters = [{ name: 'van', in: 'body', schema: { originalRef: 'Van' } }];
  await expect(add(swagger({ '/x': get({ parameters }) }), strict)).rejects.toThrow(
    /1 place:\n.*parameters\.0\.schema must not have the key originalRef\.$/,
  );
});

test('Swagger 2.0 is held to its own schema', async () => {
  expect((await add(swagger({ '/x': get() }), strict)).tools).toHaveLength(1);
  await expect(add(swagger({ '/x': { get: {} } }), strict)).rejects.toThrow("must have required property 'responses'");
});

test.each([
  [{ '/x': posting({ $ref: '#/gone' }) }, '#/gone leads nowhere'],
  [{ '/x/{id}': get() }, 'does not declare {id}'],
  [{ '/x': get({ parameters: [{ ...page, in: 'path', required: true }] }) }, 'no place for its path parameter page'],
  [{ '/x': get({ parameters: [page, { ...page, required: true }] }) }, 'declares a parameter twice'],
  [
    { '/x': get({ operationId: 'a' }), '/y': get({ operationId: 'a' }) },
    'GET /y has the operationId a, as GET /x does',
  ],
  [{ '/x': get({ security: [{ key: [] }] }) }, 'key is used, and not defined'],
])('%j is refused: %s', async (paths, fault) => {
  await expect(add(openapi(paths), strict)).rejects.toThrow(fault);
});

test('other files are checked as what they stand for', async () => {
  const files = (item) => ({ 'api.json': openapi({ '/x': { $ref: 'x.json' } }), 'x.json': item });
  expect((await addFiles(files(get()), strict)).tools).toHaveLength(1);
  await expect(addFiles(files(get({ tags: 'one' })), strict)).rejects.toThrow('paths./x.get.tags must be array');
});

test('a reference is checked as what it is used for', async () => {
  const document = swagger(
    { '/x': get({ responses: { 200: { $ref: '#/definitions/Van' } } }) },
    { definitions: { Van: { description: 'A schema, not a response.', type: 'object' } } },
  );
  await expect(add(document, strict)).rejects.toThrow('paths./x.get.responses.200 must not have the key type');
});

const body = (name) => ({ name, in: 'body', schema: {} });

test.each([
  [{ '/x/{id}': get() }, /\n {2}\/paths\/x\/\{id\}\/get is missing path parameter/],
  [{ '/x': get({ parameters: [body('a'), body('b')] }) }, 'has 2 body parameters'],
  [{ '/x': get({ parameters: [{ name: 'photo', in: 'formData', type: 'file' }] }) }, 'must consume multipart'],
])('in Swagger 2.0, %j is refused: %s', async (paths, fault) => {
  await expect(add(swagger(paths), strict)).rejects.toThrow(fault);
});

test('references that double at each step, or loop, do not hold the check up', async () => {
  const to = (step) => ({ $ref: `#/definitions/s${step % 60}` });
  const steps = Array.from({ length: 60 }, (_, step) => [`s${step}`, { allOf: [to(step + 1), to(step + 1)] }]);
  expect((await add(swagger({ '/x': get() }, { definitions: Object.fromEntries(steps) }), strict)).tools).toHaveLength(
    1,
  );
});
