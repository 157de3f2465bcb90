import { expect, test } from 'vitest';
import { routedTools } from '../../../src/sources/declared/routed-tool.ts';
import { localGateway, refusal, toolWith } from '../../support/local.ts';

const http = (rest = {}) => ({ connector: 'http', endpoint: 'https://example.com/x', ...rest });
const sql = (query) => ({ connector: 'sql', connection: '${DB}', query });
const command = (command) => ({ connector: 'command', command });
const compile = (tool) => routedTools([tool], { origin: 'f.yaml' });
const routed = (route) => toolWith(route, ['words']);
const having = (rest) => toolWith(http(), ['words'], rest);

test.each([
  [
    having({ input_schema: { properties: { words: {} }, required: ['word'] } }),
    /"input_schema.required" names "word".*Did you mean words/,
  ],
  [
    having({ input_schema: { properties: { a: { type: 'strng' } } } }),
    /"input_schema.properties.a.type".*Did you mean string/,
  ],
  [having({ input_schema: { a: { type: 'string' } } }), /"input_schema" does not describe an object/],
  [having({ policy: { timeout: 3 } }), /"policy.timeout" is not a known key.*timeout_ms/],
  [having({ version: 1.1 }), /"version" is wrong.*quotes/],
  [having({ description: null }), /"description" is missing/],
  [having({ route: undefined }), /"route" is missing/],
  [having({ routes: [http()] }), /both "route" and "routes"/],
  [having({ canary: 0.1 }), /"canary" needs a "version"/],
  [routed({ connector: 'grpc' }), /"route.connector".*http, graphql, command, sql or amqp/],
  [routed(http({ endpont: '' })), /"route.endpont" is not a known key.*Did you mean endpoint/],
  [routed(http({ endpoint: 'example.com' })), /"route.endpoint" is not an HTTP address/],
  [routed(http({ endpoint: 'https://example.com{{ words }}' })), /lets an argument choose the server/],
  [routed(http({ request_template: '{"q": "{{ wrods }}"}' })), /reads "wrods".*Did you mean words/],
  [routed(http({ request_template: '{"q": "{{ words|jion }}"}' })), /no filter "jion".*join/],
  [routed(http({ request_template: '{"q": "{{ words|join(\' \') }}",}' })), /does not give valid JSON/],
  [routed(http({ request_template: '{% if words %}' })), /not a valid template/],
  [routed(http({ request_template: '{% include "other" %}' })), /not a valid template/],
  [routed(http({ error_rules: [{ when: 'code != 0' }] })), /"route.error_rules.0.when" reads "code".*body/],
  [routed({ connector: 'graphql', endpoint: '${URL}', query: '{ a(b: {{ words }}) }' }), /cannot hold a template/],
  [routed(command('ls -l')), /no shell/],
  [routed(command(['{{ words }}'])), /in the program/],
  [routed(command(['sh', '-e', '-c', 'echo {{ words }}'])), /in the script/],
  [routed(sql("SELECT '%{{ words }}%'")), /inside quotes/],
  [routed(sql('SELECT $1')), /"route.params" has 0 values/],
])('fault %# names the file, the key and the fix', async (tool, expected) => {
  const text = await refusal((async () => compile(tool))());
  expect(text).toMatch(/^invalid_file: f\.yaml: /);
  expect(text).toMatch(expected);
});

test('routes, versions and policy are declared for the pipeline', () => {
  const routes = [http({ weight: 3 }), http({ method: 'DELETE' }), { tool: 'other', weight: 0 }];
  const policy = { timeout_ms: 5, circuit_break: { window_seconds: 2 }, fallback: { default: { a_b: 1 } } };
  const [{ summary, definition }] = compile(
    having({ route: undefined, routes, policy, version: '2.0.0', canary: 0.1 }),
  );
  expect(summary).toMatchObject({ version: '2.0.0', canary: 0.1, uses: ['other'], risk: 'destructive' });
  expect(definition.routes).toEqual([{ weight: 3 }, { weight: 1 }, { weight: 0, tool: 'other' }]);
  expect(definition.policy).toEqual({
    timeoutMs: 5,
    circuitBreak: { windowSeconds: 2 },
    fallback: { default: { a_b: 1 } },
  });
});

test('a route to another tool fills in defaults, maps arguments and trims', async () => {
  const g = await localGateway();
  const input_schema = { properties: { n: { default: 2 } } };
  const alias = toolWith({ tool: 'echo', params: { m: '{{ n + 1 }}', x: 1 } }, [], {
    input_schema,
    output_schema: { properties: { m: {} } },
  });
  expect(await refusal(g.add('s.json', alias))).toContain('No tool is named "echo"');
  await g.add('m.mjs', "export const echo = { description: 'Echo', handler: (args) => args };");
  await g.add('s.json', alias);
  expect(await g.result('t')).toEqual({ m: 3 });
});

test('an edited route applies at once, unless its risk has changed', async () => {
  const g = await localGateway();
  const dryRun = () => g.attempt('t', {}, { dryRun: true });
  await g.add('s.json', routed(http()));
  await dryRun();
  g.write('s.json', routed(http({ endpoint: 'https://example.com/edited' })));
  expect((await dryRun()).request.url).toBe('https://example.com/edited');
  g.write('s.json', routed(http({ method: 'DELETE' })));
  expect((await dryRun()).error.hint).toContain('toolfold refresh s');
});

test.each([
  ['name: t\nroute:\n  request_template:\n    n: {{ n }}', /"route.request_template.n" starts with \{\{.*in quotes/],
  ['openapi: 3.1.0', /toolfold add-api/],
  ['id: k\nsteps: []', /toolfold add-skills/],
])('the YAML %j is refused with its fix', async (text, expected) => {
  expect(await refusal((await localGateway()).add('s.yaml', text))).toMatch(expected);
});
