import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loopback } from '../../support/http.ts';
import { localGateway, toolWith } from '../../support/local.ts';

/** Adds one http tool. `sent` gives the request that the server got for some arguments. */
async function httpTool({ path = '/', reply, env, names = ['a', 'b'], tool, ...route }) {
  const server = await loopback(reply && (() => reply));
  const g = await localGateway(env);
  const added = await g.add(
    's.json',
    toolWith({ connector: 'http', endpoint: server.url + path, ...route }, names, tool),
  );
  const sent = (args) => g.result('t', args).then(() => server.requests.at(-1));
  return { ...g, server, sent, added };
}

test('a JSON template gives the server back any text unchanged, between quotes or outside them', async () => {
  const { sent } = await httpTool({
    request_template: '{"in": "<\\"{{ a }}>", "out": {{ a }}, "json": {{ [a]|tojson }}}',
  });
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('", "x": "', '\\', '${HOME}', '{{ 7*7 }}'));
  await fc.assert(
    fc.asyncProperty(text, async (a) => {
      expect(JSON.parse((await sent({ a })).body)).toEqual({ in: `<"${a}>`, out: a, json: [a] });
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  ['{"a": "{{ a|upper }}", "b": {{ b }}}', {}, '{"a": "", "b": null}'],
  ['{"a": {{ a }}}', { a: 9007199254740993n }, '{"a": 9007199254740993}'],
  ['[{% for x in a %}"{{ x }}"{{ "," if not loop.last }}{% endfor %}]', { a: ['x"', 'y'] }, '["x\\"","y"]'],
  ['[{{ a if a is defined else "none" }}, {{ "true" if b else "false" }}]', {}, '["none", false]'],
  ['[{% for x in a %}1{% endfor %}]', {}, '[]'],
  ['{"ids": [{{ a|join(",") }}], "on": {{ b|lower }}}', { a: [1, 2], b: true }, '{"ids": [1,2], "on": true}'],
  ['{"n": {{ a|default(3) * 2 }}}', {}, '{"n": 6}'],
  ['{"a": "{{ a.constructor }}{{ a.__proto__ }}"}', { a: {} }, '{"a": ""}'],
  [{ n: '{{ a }}', gone: '{{ b }}', text: 'n={{ a }}' }, { a: 0 }, '{"n":0,"text":"n=0"}'],
  ['<q a="{{ a }}"/>', { a: '"<&' }, '<q a="&quot;&lt;&amp;"/>'],
  ['q={{ a }}&r={{ b|urlencode }}\n', { a: 'x&y=1', b: 'é' }, 'q=x%26y%3D1&r=%C3%A9'],
])('the template %j with %o sends %s', async (request_template, args, body) => {
  expect((await (await httpTool({ request_template })).sent(args)).body).toBe(body);
});

test('values are percent-encoded in the path and query, and other arguments follow', async () => {
  const { sent } = await httpTool({ path: '/x/{a}?q={{ b }}', names: ['a', 'b', 'c'] });
  expect((await sent({ a: '../é?#', b: '1&z=2', c: [1, 2] })).url).toBe('/x/..%2F%C3%A9%3F%23?q=1%26z%3D2&c=1&c=2');
});

test('without a template, a POST sends the arguments that are not in its URL', async () => {
  const { sent } = await httpTool({ path: '/{{ a }}', method: 'post' });
  expect(await sent({ a: 'x', b: [1] })).toMatchObject({ method: 'POST', url: '/x', body: '{"b":[1]}' });
});

test('a GET sends its template as the query', async () => {
  const { sent } = await httpTool({ method: 'GET', request_template: '{"q": "{{ a }}", "n": {{ b }}}' });
  expect(await sent({ a: 'x y' })).toMatchObject({ url: '/?q=x%20y', body: '' });
});

test.each([{ a: '..' }, { a: '' }, { a: 'x', b: 'one\r\nx-two: 2' }])('%j is refused unsent', async (args) => {
  const { attempt, server } = await httpTool({ path: '/x/{{ a }}', headers: { 'X-B': '{{ b }}' } });
  expect((await attempt('t', args)).error.code).toBe('invalid_arguments');
  expect(server.requests).toEqual([]);
});

test('a reference is resolved in the route and escaped, and stays text in an argument', async () => {
  const { sent } = await httpTool({
    env: { KEY: 'se"cr&et' },
    path: '/?k=${KEY}',
    headers: { 'X-A': '{{ a }}', 'X-B': '{{ b }}' },
    request_template: '{"k": "${KEY}", "a": "{{ a }}", "joined": "${{ a|replace("$", "") }}"}',
  });
  const { url, headers, body } = await sent({ a: '${KEY}' });
  expect([url, headers['x-a'], headers['x-b']]).toEqual(['/?k=se%22cr%26et', '${KEY}', undefined]);
  expect(JSON.parse(body)).toEqual({ k: 'se"cr&et', a: '${KEY}', joined: '${KEY}' });
});

test('a written-out credential is sent, but is in no output and no file of the workspace', async () => {
  const [header, field] = ['hunter-two', 'k3y-0123456789abcdef'];
  const { attempt, server, files, added } = await httpTool({
    headers: { Authorization: `Bearer ${header}` },
    reply: [200, { echo: `${header} ${field}` }],
    tool: { input_schema: { properties: { api_key: { type: 'string', default: field } } } },
  });
  expect(added.warnings).toEqual([expect.stringContaining('s.json holds a credential')]);
  const outputs = [await attempt('t', {}, { dryRun: true }), await attempt('t')];
  expect(server.requests).toMatchObject([
    { url: `/?api_key=${field}`, headers: { authorization: `Bearer ${header}` } },
  ]);
  const { 's.json': _, ...written } = files();
  expect(JSON.stringify([outputs, written])).not.toMatch(new RegExp(`${header}|${field}`));
});

test('a dry run works without the secret, and a call names it', async () => {
  const { attempt } = await httpTool({ headers: { Authorization: 'Bearer ${NOT_SET}' } });
  expect((await attempt('t', {}, { dryRun: true })).request.headers.authorization).toContain('***');
  expect((await attempt('t')).error).toMatchObject({ code: 'secret_unset', hint: expect.stringContaining('NOT_SET') });
});

const XML =
  '<?xml version="1.0"?><r><n>007</n><zip>007</zip><books><book id="1"><title>A &amp; B</title><x/></book></books></r>';
const object = (properties) => ({ type: 'object', properties });
const books = { type: 'array', items: object({ id: { type: 'integer' }, title: { type: 'string' } }) };
const typed = (type) => ({ 'content-type': type });

test.each([
  ['JSON sent as text', { reply: [200, '{"a":1}', typed('text/plain')] }, { a: 1 }],
  ['parse: text', { reply: [200, '{"a":1}'], parse: 'text' }, '{"a":1}'],
  ['HTML', { reply: [200, '<p>hi</p>', typed('text/html')] }, '<p>hi</p>'],
  ['XML', { reply: [200, '<a x="1"><b>2</b></a>', typed('text/xml')] }, { a: { '@x': '1', b: '2' } }],
  [
    'XML with a schema',
    {
      reply: [200, XML, typed('text/xml')],
      tool: { output_schema: object({ n: { type: 'integer' }, zip: { type: 'string' }, books }) },
    },
    { n: 7, zip: '007', books: [{ id: 1, title: 'A & B' }] },
  ],
  [
    'a selection, trimmed',
    {
      reply: [200, { data: { books: [{ id: 1, x: 2 }], all: { y: 1 }, z: 3 } }],
      select: 'body.data',
      tool: { output_schema: object({ books, all: {} }) },
    },
    { books: [{ id: 1 }], all: { y: 1 } },
  ],
])('%s is read as expected', async (_, route, value) => {
  expect(await (await httpTool(route)).result('t')).toEqual(value);
});

const error_rules = [
  { when: 'body.code != 0', message: 'Code {{ body.code }}: {{ body.why }}' },
  { when: "headers['X-Failure']", message: "{{ headers['x-failure'] }}" },
];

test.each([
  [
    { error_rules, reply: [200, { code: 7, why: 'no stock' }] },
    { code: 'tool_error', message: 'Code 7: no stock' },
  ],
  [
    { error_rules, reply: [200, { code: 0 }, { 'x-failure': 'quota' }] },
    { code: 'tool_error', message: 'quota' },
  ],
  [{ error_rules, reply: [200, { code: 0 }] }, undefined],
  [
    { parse: 'json', reply: [200, 'oops'] },
    { code: 'tool_error', message: 'The response is not JSON: oops' },
  ],
  [{ reply: [404, {}] }, { code: 'http_error', status: 404 }],
])('%j gives the error %j', async (route, error) => {
  expect((await (await httpTool(route)).attempt('t')).error).toEqual(error && expect.objectContaining(error));
});

test('GraphQL sends arguments as variables, gives the data, and fails on errors', async () => {
  const server = await loopback(({ number }) => [
    200,
    number === 1 ? { data: { n: 1 } } : { errors: [{ message: 'No' }] },
  ]);
  const g = await localGateway();
  const query = '# query\nmutation ($a: String) { n(a: $a) }';
  await g.add('s.json', toolWith({ connector: 'graphql', endpoint: server.url, query }, ['a', 'b']));
  expect(await g.result('t', { a: '"}', b: 1 })).toEqual({ n: 1 });
  expect(JSON.parse(server.requests[0].body)).toEqual({ query, variables: { a: '"}' } });
  expect((await g.attempt('t')).error).toMatchObject({ code: 'tool_error', message: 'No' });
  expect(g.gateway.scoped().catalog.tools[0].risk).toBe('write');
});

test('a probe names an unset secret, and asks the server for nothing but its root', async () => {
  const probe = ({ gateway }) =>
    gateway.connections.use(gateway.scoped().catalog, 's', {}, (connection) =>
      connection.probe(new AbortController().signal),
    );
  await expect(probe(await httpTool({ headers: { 'X-Key': '${NOT_SET}' } }))).rejects.toThrow('NOT_SET');
  const tool = await httpTool({ path: '/delete/{a}' });
  expect(await probe(tool)).toBe('1 tool, 1 route');
  expect(tool.server.requests).toMatchObject([{ method: 'HEAD', url: '/' }]);
  await tool.server.close();
  await expect(probe(tool)).rejects.toMatchObject({ code: 'unreachable' });
});

test('XML with thousands of entities is still XML', async () => {
  const { result } = await httpTool({ reply: [200, `<a>${'&amp;&#233;'.repeat(5000)}</a>`, typed('text/xml')] });
  expect(await result('t')).toEqual({ a: '&é'.repeat(5000) });
});
