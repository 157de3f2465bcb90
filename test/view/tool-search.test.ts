import { expect, onTestFinished, test } from 'vitest';
import { openGateway } from '../../dist/index.js';
import { openapi, operation, parameter, served } from '../support/api.ts';

const name = parameter('query', 'name', { schema: { type: 'string', pattern: '^\\p{L}+$' } });
const depot = () =>
  served(
    openapi({
      '/a': { get: operation('weigh', { parameters: [name] }), post: operation('lift'), delete: operation('scrap') },
    }),
  );

async function flat(api) {
  const gateway = await openGateway({ workspace: api.dir });
  onTestFinished(() => gateway.close());
  return gateway.scope({ flat: true });
}

test('Anthropic gets our search beside the deferred tools, and references to visible ones in reply', async () => {
  const api = await depot();
  await api.text('govern', 'scrap', '--exposure', 'hidden');
  const { tools } = JSON.parse(
    await api.text('render-instruction', '--format', 'anthropic', '--flat', '--defer', 'toolfold'),
  );
  expect(tools.map((tool) => [tool.name, tool.defer_loading])).toEqual([
    ['search_tools', undefined],
    ['api_lift', true],
    ['api_weigh', true],
  ]);
  const scope = await flat(api);
  const search = async (query) =>
    (await scope.reply('anthropic', { id: 't', name: 'search_tools', input: { query } })).content;
  expect(await search('weigh')).toEqual([{ type: 'tool_reference', tool_name: 'api_weigh' }]);
  expect(await search('scrap')).toContain('No tool matches');
  expect((await scope.reply('anthropic', { id: 't', name: 'api_weigh', input: {} })).is_error).toBe(false);
});

test('OpenAI gets only a search that the client runs, and whole definitions in reply', async () => {
  const scope = await flat(await depot());
  expect((await scope.view('openai-responses', { defer: 'toolfold' })).tools).toMatchObject([
    { type: 'tool_search', execution: 'client' },
  ]);
  const reply = await scope.reply('openai-responses', {
    type: 'tool_search_call',
    call_id: 'c',
    arguments: { query: 'weigh' },
  });
  expect(reply).toMatchObject({
    type: 'tool_search_output',
    call_id: 'c',
    tools: [{ type: 'function', name: 'api_weigh' }],
  });
  expect(reply.tools[0].parameters.properties.name.pattern).toBeUndefined();
});

test('a pattern that providers refuse moves to the description, is linted, and is still enforced', async () => {
  const api = await depot();
  for (const format of ['openai', 'anthropic', 'gemini']) {
    const text = await api.text('render-instruction', '--flat', '--format', format);
    expect([text.includes('"pattern"'), text.includes('Must match')]).toEqual([false, true]);
  }
  expect((await api.run('check', '--lint', '--flat')).stdout).toContain('a pattern has');
  expect((await api.run('call', 'weigh', 'name=1')).code).toBe(2);
});
