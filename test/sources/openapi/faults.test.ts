import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withPairs } from '../../../commands/call/pairs.ts';
import { ArgumentSchema } from '../../../src/call/arguments/place.ts';
import { ToolfoldError } from '../../../src/core/errors.ts';
import { validate } from '../../../src/schema/validate.ts';
import { Secrets } from '../../../src/secrets/secrets.ts';
import { urlOf } from '../../../src/sources/openapi/call/url.ts';
import { Template } from '../../../src/sources/template.ts';
import { globPattern } from '../../../src/util/glob.ts';
import { content, listing, object, openapi, operation, parameter, queryOf, served, TEXT } from '../../support/api.ts';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const getting = (route, parameters, rest) => openapi({ [route]: { get: operation('op', { parameters, ...rest }) } });
const posting = (requestBody, schemas = {}) =>
  openapi({ '/items': { post: operation('op', { requestBody }) } }, { components: { schemas } });

test.each([
  ['/v1/{+name}', {}, 'a/b c', '/v1/a/b%20c'],
  ['/{name+}', {}, 'docs/2025/', '/docs/2025/'],
  ['/v1/{name=projects/*/notes/*}:get', {}, 'projects/1/notes/2', '/v1/projects/1/notes/2:get'],
  ['/v1/{name}', { schema: { ...TEXT, pattern: '^projects/[^/]+$' } }, 'projects/1', '/v1/projects/1'],
  ['/{name}/locks', { 'x-ms-skip-url-encoding': true }, '/groups/g?1', '/groups/g%3F1/locks'],
  ['/v1/{name}', {}, 'a/b', '/v1/a%2Fb'],
])('%s with %j sends %s to %s, and no value climbs', async (route, rest, name, url) => {
  const api = await served(getting(route, [parameter('path', 'name', rest)]));
  expect((await api.sent('op', { name })).url).toBe(url);
  expect((await api.run('call', 'op', `name=${name}/../../admin`)).code).toBe(2);
});

test('null leaves a parameter out, and a required one with one value or a default is sent', async () => {
  const required = (name, schema) => parameter('query', name, { required: true, schema });
  const api = await served(
    getting('/items', [required('comp', { enum: ['list'] }), required('v', { default: '2' }), parameter('query', 'q')]),
  );
  expect(queryOf(await api.sent('op', { q: null }))).toEqual({ comp: 'list', v: '2' });
  expect(queryOf(await api.sent('op', { comp: 'list', v: '3' }))).toEqual({ comp: 'list', v: '3' });
  expect(await api.text('detail', 'op', '--llm')).not.toContain('comp');
});

test("a server's filter syntax, OData's lists and a versioned media type are sent", async () => {
  const select = parameter('query', '$select', {
    explode: false,
    schema: { type: 'array', items: { enum: ['A', 'B'] } },
  });
  const due = parameter('query', 'due', { schema: { ...TEXT, format: 'date' } });
  const route = `/${'folders/'.repeat(9)}graph.delta()`;
  const api = await served(
    getting(route, [select, due], {
      operationId: undefined,
      responses: { 200: content(TEXT, 'application/json; version=2') },
    }),
  );
  const [{ name }] = (await api.json('list')).tools;
  const request = await api.sent(name, { due: 'gte.2025-01-01' }, '$select=A,B');
  expect([name, queryOf(request), request.headers.accept]).toEqual([
    expect.stringContaining('_delta_'),
    { due: 'gte.2025-01-01', $select: 'A,B' },
    'application/json; version=2',
  ]);
});

test('a file makes the body multipart, even where only that form lists it', async () => {
  const form = object({ title: TEXT, image: { ...TEXT, format: 'binary' } });
  const api = await served(
    posting({
      content: { 'application/json': { schema: object({ title: TEXT }) }, 'multipart/form-data': { schema: form } },
    }),
  );
  api.write('a.png', new Uint8Array([0xff, 0]));
  expect((await api.sent('op', {}, 'body.title=a')).body).toBe('{"title":"a"}');
  expect((await api.sent('op', {}, 'body.image=@a.png')).body).toContain('filename="a.png"');
});

test.each([
  ['inheritance', ref('Parcel'), 'Crate'],
  [
    'a mapping',
    {
      oneOf: [ref('Crate'), ref('Sack')],
      discriminator: { propertyName: 'kind', mapping: { wood: 'Crate', jute: ref('Sack').$ref } },
    },
    'wood',
  ],
])('subtypes by %s are shown and validated', async (by, body, kind) => {
  const Parcel = object({ kind: TEXT }, by === 'inheritance' ? { discriminator: { propertyName: 'kind' } } : {});
  const heir = (field) => ({ allOf: [ref('Parcel'), object({ [field]: { type: 'integer' } })] });
  const api = await served(posting(content(body), { Parcel, Crate: heir('planks'), Sack: heir('knots') }));
  expect(await api.text('detail', 'op', '--llm')).toMatch(new RegExp(`"${kind}".*planks`, 's'));
  expect((await api.sent('op', { body: { kind, planks: 3 } })).body).toContain('3');
  expect((await api.run('call', 'op', `body.kind=${kind}`, 'body.planks=many')).stderr).toContain(
    'body.planks must be',
  );
});

test("XML is built by the schema's rules, in its order, and text is still taken", async () => {
  const tags = { type: 'array', xml: { wrapped: true }, items: { ...TEXT, xml: { name: 'tag' } } };
  const Crate = object(
    { id: { ...TEXT, xml: { attribute: true } }, tags, inner: ref('Crate') },
    { xml: { prefix: 'd', namespace: 'urn:d' } },
  );
  const api = await served(posting(content(ref('Crate'), 'application/xml'), { Crate }));
  const { body } = await api.sent('op', { body: { inner: { id: '2' }, tags: ['a<b'], id: '"1"' } });
  expect(body).toContain(
    '<d:Crate xmlns:d="urn:d" id="&quot;1&quot;"><tags><tag>a&lt;b</tag></tags><d:inner xmlns:d="urn:d" id="2"></d:inner></d:Crate>',
  );
  expect((await api.sent('op', { body: '<a/>' })).body).toBe('<a/>');
});

test('a parameter that repeats the bearer token is not asked for, and another token is', async () => {
  const parameters = [
    parameter('header', 'token', { required: true, description: 'Authentication token.' }),
    parameter('query', 'access_token', { description: 'The token to revoke.' }),
  ];
  const api = await served(getting('/items', parameters), undefined, ['--bearer-env', 'KEY'], { KEY: 'key-123456' });
  expect(Object.keys((await api.json('detail', 'op')).inputSchema.properties)).toEqual(['access_token']);
});

test('a detail puts variants of a filter last, and writes a shape once', async () => {
  const address = object({ street: TEXT, town: TEXT, land: TEXT });
  const api = await served(posting(content(object({ site__nisw: TEXT, site: TEXT, from: address, to: address }))));
  expect(await api.text('detail', 'op', '--llm')).toMatch(/site: .*to: object \{as in from\}\n\s*site__nisw/s);
});

test('an overlay corrects a document at each refresh, and names an action that matches nothing', async () => {
  const api = await served(
    getting("/it's", [parameter('query', 'a', { required: true }), parameter('query', 'b', { required: true })]),
  );
  expect((await api.run('call', 'op')).stderr).toMatch(/--no-validate.*policy.validate.*--overlay/);
  expect((await api.sent('op', {}, '--no-validate')).url).toBe("/it's");
  const actions = [
    { target: "$.paths.*.get.parameters[?@.name == 'a']", update: { required: false } },
    { target: "$..parameters[?@.name == 'b']", remove: true },
    { target: '$.paths.*.get.summary', copy: '$.info.title' },
    { target: '$.nothing', remove: true },
  ];
  const { warnings } = await api.json(
    'add-api',
    'api.json',
    '--update',
    '--overlay',
    api.write('fix.json', { overlay: '1.1.0', actions }),
  );
  await api.text('refresh');
  expect([warnings, await api.text('detail', 'op', '--llm')]).toEqual([
    ['Action 4 of fix.json matches nothing: $.nothing'],
    "api_op GET /it's\nDepot\nArguments (* required):\na: string\n",
  ]);
});

test('validation is bounded for patterns, unique items and very wide objects', () => {
  const faults = (schema, value) => validate(schema, () => undefined, value).map(({ keyword }) => keyword);
  expect(faults({ pattern: `^${'a*'.repeat(10)}b$` }, 'a'.repeat(200))).toEqual([]);
  const rows = Array.from({ length: 20_000 }, (_, a) => ({ a, b: 1 }));
  expect(faults({ uniqueItems: true }, [...rows, { b: 1, a: 7 }])).toEqual(['uniqueItems']);
  expect(faults(object(Object.fromEntries(rows.map(({ a }) => [`p${a}`, TEXT]))), { p9: 1 })).toEqual(['type']);
});

const junk = (...pieces) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3 })), { maxLength: 12 })
    .map((parts) => parts.join(''));

// biome-ignore format: one parser a line
test.each([
  ['templates', junk('{{', '}}', '{%', '%}', 'if ', 'for x in ', 'end', '|', 'a', '.', '(', '"'), (text) => new Template(text, 'here').pieces({ a: 1 })],
  ['references', junk('${', '}', ':-', 'file:', 'secret:', 'A'), (text) => new Secrets({ A: 'a' }, '/nowhere').resolve(text)],
  ['key=value', junk('=', '.', '[', ']', '0', '__proto__', 'a', '{'), (text) => withPairs({}, [text.replaceAll('@', '')], ArgumentSchema.of({}, () => undefined), {})],
  ['globs', junk('*', '?', '[', '\\', '(', '{'), (text) => globPattern(text).test(text)],
  ['paths', junk('/', '..', '.', '%2F', '%2e', '?', '#', '\\'), (name) => {
    const url = new URL(urlOf(new URL('http://host/base'), { path: '/v1/{+name}/end', parameters: [{ name: '+name', in: 'path', argument: 'name' }] }, { name }));
    expect(url.href).toMatch(/^http:\/\/host\/base\/v1\/[^?#]*\/end$/);
  }],
])('any text for %s gives a result or a clear error', async (_, texts, parse) => {
  const outcome = (text) => (async () => parse(text))().then(() => true, (error) => error instanceof ToolfoldError);
  const { failed, counterexample } = await fc.check(fc.asyncProperty(texts, outcome), { seed: 16, numRuns: 500 });
  expect([failed, counterexample]).toEqual([false, null]);
});

test("an argument that the base URL's query overrides is named", async () => {
  const api = await served(listing('v', 'q'));
  api.edit(({ sources }) => Object.assign(sources.api, { baseUrl: `${api.url}?v=2` }));
  expect((await api.json('call', 'rows', 'v=9', 'q=a')).warnings).toEqual([expect.stringContaining('argument v')]);
  expect((await api.json('call', 'rows', 'v=2', 'q=a')).warnings).toBeUndefined();
  expect(api.requests.map(({ url }) => url)).toEqual(['/rows?v=2&q=a', '/rows?v=2&q=a']);
});

test("only an argument that loses a pair to the base URL's query is named", async () => {
  const schema = { type: 'object' };
  const parameters = [parameter('query', 'v', { schema, style: 'deepObject' }), parameter('query', 'q', { schema })];
  const api = await served(openapi({ '/rows': { get: operation('rows', { parameters }) } }));
  api.edit(({ sources }) => Object.assign(sources.api, { baseUrl: `${api.url}?v=2` }));
  expect((await api.json('call', 'rows', 'v.a=1')).warnings).toBeUndefined();
  expect((await api.json('call', 'rows', 'q.v=9')).warnings).toEqual([expect.stringContaining('argument q')]);
  expect(api.requests.map(({ url }) => decodeURIComponent(url))).toEqual(['/rows?v=2&v[a]=1', '/rows?v=2']);
});

test("an argument that the query in the operation's own path overrides is named", async () => {
  const parameters = [parameter('query', 'type'), parameter('query', 'q')];
  const api = await served(openapi({ '/rows?type=user&q=': { get: operation('rows', { parameters }) } }));
  expect((await api.json('call', 'rows', 'type=user', "q=a 'b'")).warnings).toBeUndefined();
  expect((await api.json('call', 'rows', 'type=team', 'q=a')).warnings).toEqual([
    expect.stringContaining('argument type'),
  ]);
  expect(api.requests[1].url).toBe('/rows?type=user&q=a');
});

test('a refused credential is told every kind that the API takes', async () => {
  const securitySchemes = { basic: { type: 'http', scheme: 'basic' }, token: { type: 'http', scheme: 'bearer' } };
  const document = { ...listing(), components: { securitySchemes }, security: [{ basic: [] }, { token: [] }] };
  const api = await served(document, () => [401], ['--bearer-env', 'KEY'], { KEY: 'wrong-token' });
  expect((await api.outcome('call', 'rows')).error.hint).toContain('basic auth or bearer auth');
});
