import { pathToFileURL } from 'node:url';
import {
  CreateMessageRequestSchema,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { madeOnce, workspace } from '../../support/cli.ts';
import { connect, rawClient, WAYS } from '../../support/mcp/clients.ts';
import { official, UPSTREAM } from '../../support/mcp/servers.ts';
import { serveHttp } from '../../support/serve.ts';

async function behind(names, ...flags) {
  const w = workspace();
  await Promise.all(names.map((name) => w.text('add-mcp', name, ...flags, '--', ...UPSTREAM)));
  await w.text('mode', 'full');
  return w;
}

/** A workspace with the servers `a` and `b`, which are added once and then copied. */
const twoServers = madeOnce(() => behind(['a', 'b']));

test.each(WAYS)(
  '$sdk over $over reads the resources and prompts of two servers that use the same names',
  async (way) => {
    const { client } = await connect(await twoServers(), way);
    const texts = (await client.listResources()).resources.filter(({ name }) => name === 'static-text');
    expect(texts.map(({ uri }) => uri)).toEqual(['toolfold://a/test://static-text', 'toolfold://b/test://static-text']);
    expect((await client.readResource(texts[1])).contents).toMatchObject([{ uri: texts[1].uri, text: 'Some text' }]);

    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    expect((await client.readResource({ uri: uriTemplate.replace('{id}', '7') })).contents[0].text).toBe('Data for 7');

    const name = 'b_test_prompt_with_arguments';
    const { messages } = await client.getPrompt({ name, arguments: { arg1: 'x', arg2: 'y' } });
    expect(messages[0].content.text).toBe("arg1='x', arg2='y'");
    const { completion } = await client.complete({
      ref: { type: 'ref/prompt', name },
      argument: { name: 'arg1', value: 't' },
    });
    expect(completion.values).toEqual(['test']);
  },
);

test('a deny list and a tenant hide resources and prompts as they hide tools', async () => {
  const w = await behind(['a', 'b'], '--deny', 'static-binary', '--deny', '*image*');
  const { key } = await w.json('tenant', 'add', 'red', '--source', 'a');
  const { modern } = rawClient(`${(await serveHttp(w)).url}/mcp`, key);
  const listed = JSON.stringify([await modern('resources/list'), await modern('prompts/list')]);
  expect(listed).toContain('a_test_simple_prompt');
  expect(listed).not.toMatch(/static-binary|with_image|b_test/);
  const read = (uri) => modern('resources/read', { uri }, { 'mcp-name': uri });
  expect((await read('test://static-text')).result.contents[0].text).toBe('Some text');
  for (const uri of ['test://static-binary', 'toolfold://b/test://static-text'])
    expect((await read(uri)).error.message).toContain('There is no resource');
});

test('roots and logs pass through, and sampling only for a source that opts in', async () => {
  const w = await behind(['closed']);
  await w.text('add-mcp', 'open', '--sampling', '--', ...UPSTREAM);
  const { client, text } = await connect(w, { sdk: '1.x', offers: { sampling: {}, roots: {} } });
  const logs = [];
  const answer = { role: 'assistant', model: 'm', content: { type: 'text', text: 'quince' } };
  client.setRequestHandler(CreateMessageRequestSchema, () => answer);
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: 'file:///orchard' }] }));
  client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => void logs.push(params.data));
  await client.setLoggingLevel('info');

  expect(await text('open_test_sampling')).toContain('quince');
  expect(await text('closed_test_sampling')).toContain("wants to use the client's model");
  expect(await text('closed_test_input_required_result_list_roots')).toContain('file:///orchard');
  await text('closed_test_tool_with_logging');
  expect(logs).toEqual(['Started', 'Working', 'Done']);
});

test.each([
  { sdk: '1.x', request: ListRootsRequestSchema },
  { sdk: '2.x', request: 'roots/list' },
])("a server keeps to a $sdk client's roots from its first call on", async ({ sdk, request }) => {
  const w = workspace();
  w.write('project/a.txt', 'inside');
  w.write('b.txt', 'outside');
  await w.text('add-mcp', 'fs', '--', ...official('filesystem', w.dir));
  await w.text('mode', 'full');
  const { client, text } = await connect(w, { sdk, over: 'stdio', offers: { roots: {} } });
  client.setRequestHandler(request, () => ({ roots: [{ uri: pathToFileURL(`${w.dir}/project`).href }] }));
  expect(await text('fs_read_text_file', { path: `${w.dir}/b.txt` })).toContain('Access denied');
  expect(await text('fs_read_text_file', { path: `${w.dir}/project/a.txt` })).toBe('inside');
});

test("a person lists and reads an official server's resources and prompts, and a model gets its instructions", async () => {
  const w = workspace();
  await w.text('add-mcp', 'all', '--', ...official('everything'));
  const [{ resources }, { prompts }] = await Promise.all([w.json('resources'), w.json('prompts')]);
  expect((await w.json('resources', resources[0].uri)).contents[0].uri).toBe(resources[0].uri);
  expect(await w.text('prompts', prompts[0].name)).toContain('simple prompt');
  expect(await w.outcome('prompts', 'nothing')).toMatchObject({ code: 2, error: { code: 'not_found' } });

  await w.text('mode', 'search');
  const { text } = await connect(w, { sdk: '1.x' });
  const detail = (more) => text('get_tool_detail', { tool_name: 'all_echo', ...more });
  expect(await detail()).toMatch(/^About all: /);
  expect(await detail()).toMatch(/^all_echo/);
  expect(await detail({ path: 'instructions' })).toContain('About all: ');
});
