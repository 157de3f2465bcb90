import { describe, expect, test } from 'vitest';
import { callOnce, oneOperation } from './api.ts';

const withParameter = (route, location, how = {}) =>
  oneOperation(`GET ${route}`, {
    parameters: [{ name: 'c', in: location, ...(how.content ? {} : { schema: {} }), ...how }],
  });
const asJson = { content: { 'application/json': { schema: {} } } };

const VALUES = ['tea', ['a', 'b'], { x: 1, y: 2 }];

test.each([
  ['path', 'simple', false, ['/tea', '/a,b', '/x,1,y,2']],
  ['path', 'simple', true, ['/tea', '/a,b', '/x=1,y=2']],
  ['path', 'label', false, ['/.tea', '/.a,b', '/.x,1,y,2']],
  ['path', 'label', true, ['/.tea', '/.a.b', '/.x=1.y=2']],
  ['path', 'matrix', false, ['/;c=tea', '/;c=a,b', '/;c=x,1,y,2']],
  ['path', 'matrix', true, ['/;c=tea', '/;c=a;c=b', '/;x=1;y=2']],
  ['query', 'form', false, ['/?c=tea', '/?c=a,b', '/?c=x,1,y,2']],
  ['query', 'form', true, ['/?c=tea', '/?c=a&c=b', '/?x=1&y=2']],
  ['query', 'spaceDelimited', false, ['/?c=tea', '/?c=a%20b', '/?c=x%201%20y%202']],
  ['query', 'pipeDelimited', false, ['/?c=tea', '/?c=a%7Cb', '/?c=x%7C1%7Cy%7C2']],
  ['query', 'deepObject', true, ['/?c=tea', '/?c%5B%5D=a&c%5B%5D=b', '/?c%5Bx%5D=1&c%5By%5D=2']],
  ['header', 'simple', false, ['tea', 'a,b', 'x,1,y,2']],
  ['header', 'simple', true, ['tea', 'a,b', 'x=1,y=2']],
  ['cookie', 'form', false, ['c=tea', 'c=a,b', 'c=x,1,y,2']],
  ['cookie', 'form', true, ['c=tea', 'c=a; c=b', 'x=1; y=2']],
])(
  'in a %s, style %s with explode %s writes a string, an array and an object',
  async (location, style, explode, expected) => {
    const document = withParameter(location === 'path' ? '/{c}' : '/', location, { style, explode });
    const calls = await Promise.all(VALUES.map((c) => callOnce(document, { c })));
    expect(calls.map(({ sent }) => sent.headers.c ?? sent.headers.cookie ?? sent.url)).toEqual(expected);
  },
);

describe('a query', () => {
  test.each([
    ['leaves out null', {}, null, '/'],
    ['leaves out an empty list', { explode: false }, [], '/'],
    ['leaves null out of a list', {}, [0, null, ''], '/?c=0&c='],
    [
      'keeps the digits of a 64-bit integer',
      {},
      [9007199254740993n, 1e21],
      '/?c=9007199254740993&c=1000000000000000000000',
    ],
    ['repeats a list inside an exploded object', {}, { sort: ['a', 'b'], page: 0 }, '/?sort=a&sort=b&page=0'],
    ['nests a deep object', { style: 'deepObject' }, { a: [{ b: 1 }] }, '/?c%5Ba%5D%5B0%5D%5Bb%5D=1'],
    ['writes JSON content as one value', asJson, { a: [1, null] }, '/?c=%7B%22a%22%3A%5B1%2Cnull%5D%7D'],
    [
      'keeps a reserved value in its parameter',
      { allowReserved: true },
      'a/b=c&d#e+%2F%',
      '/?c=a/b=c%26d%23e%2B%2F%25',
    ],
    ['sends half of a surrogate pair as the replacement character', {}, '\ud83c', '/?c=%EF%BF%BD'],
    ['does not resolve a reference to a secret', {}, '${HOME}', '/?c=%24%7BHOME%7D'],
  ])('%s', async (_, how, c, url) => {
    expect((await callOnce(withParameter('/', 'query', how), { c })).sent.url).toBe(url);
  });

  test.each([
    ['/a#Action=List', '/a?c=1'],
    ['/a?c={c}&d=2', '/a?d=2&c=1'],
    ['/a?c=', '/a?c=1'],
    ['/a?c=fixed&uploads', '/a?c=fixed&uploads'],
    ['/thé vert/', '/th%C3%A9%20vert/?c=1'],
  ])('joins the path key %s', async (route, url) => {
    expect((await callOnce(withParameter(route, 'query'), { c: 1 })).sent.url).toBe(url);
  });

  test('does not fill in a parameter that is named like a property of every object', async () => {
    const document = oneOperation('GET /', { parameters: [{ name: 'constructor', in: 'query', schema: {} }] });
    expect((await callOnce(document, {})).sent.url).toBe('/');
  });
});

describe('a path value', () => {
  test.each([['..'], ['.'], [''], ['../admin'], ['a/../b'], ['a\\..'], ['..;'], [[]]])('%j is refused', async (c) => {
    const result = await callOnce(withParameter('/users/{c}/keys', 'path'), { c });
    expect(result).toMatchObject({ error: { code: 'invalid_arguments' }, sent: undefined });
  });

  test('is refused when it makes ".." together with its label', async () => {
    const result = await callOnce(withParameter('/users/{c}', 'path', { style: 'label' }), { c: '.' });
    expect(result).toMatchObject({ error: { code: 'invalid_arguments' }, sent: undefined });
  });

  test.each([
    ['main...topic', {}, '/a/main...topic'],
    ['%2e%2e', {}, '/a/%252e%252e'],
    ['$& {c}', {}, '/a/%24%26%20%7Bc%7D'],
    ['a:b/c?d%2F', { allowReserved: true }, '/a/a:b%2Fc%3Fd%252F'],
  ])('%j stays in its segment', async (c, how, url) => {
    expect((await callOnce(withParameter('/a/{c}', 'path', how), { c })).sent.url).toBe(url);
  });

  test('is told from a query parameter of the same name by its prefix', async () => {
    const parameters = ['path', 'query'].map((location) => ({ name: 'id', in: location, schema: {} }));
    const { sent } = await callOnce(oneOperation('GET /a/{id}', { parameters }), { path_id: 1, query_id: 2 });
    expect(sent.url).toBe('/a/1?id=2');
  });
});

describe('headers and cookies', () => {
  test.each([
    ['header', {}, 'a\r\nx-admin: 1'],
    ['cookie', { style: 'cookie' }, 'a\nb'],
    ['cookie', { style: 'cookie' }, 'a; admin=1'],
  ])('a %s value cannot leave its place, in a dry run either', async (location, how, c) => {
    for (const dryRun of [false, true]) {
      const result = await callOnce(withParameter('/', location, how), { c }, { options: { dryRun } });
      expect(result).toMatchObject({ error: { code: 'invalid_arguments' }, sent: undefined });
    }
  });

  test.each([
    ['header', {}, '', { c: '' }],
    ['header', asJson, { a: 'b\nc' }, { c: '{"a":"b\\nc"}' }],
    ['cookie', {}, 'a; admin=1', { cookie: 'c=a%3B%20admin%3D1' }],
  ])('a %s with %j sends %j', async (location, how, c, headers) => {
    expect((await callOnce(withParameter('/', location, how), { c })).sent.headers).toMatchObject(headers);
  });
});

test('in Swagger 2.0, a list inside a list is joined by its own collectionFormat', async () => {
  const items = { type: 'array', collectionFormat: 'pipes', items: { type: 'integer' } };
  const parameters = [{ name: 'm', in: 'query', type: 'array', items }];
  const { sent } = await callOnce(oneOperation('GET /x', { parameters }, { swagger: '2.0' }), { m: [[1, 2], [3]] });
  expect(sent.url).toBe('/x?m=1%7C2,3');
});

test.each([
  [{ n: 2 }, '/x?n=2'],
  [{ n: 2, q: 'a b' }, '/x?n=2&q=a%20b'],
])("an undeclared variable in a path key's query is optional: %j", async (args, url) => {
  const parameters = [{ name: 'n', in: 'path', schema: { type: 'integer' } }];
  const { sent } = await callOnce(oneOperation('GET /x?q={words}&n={n}', { parameters }), args);
  expect(sent.url).toBe(url);
});
