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
