import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, fromRoot } from '../support/cli.ts';
import { useSamples } from '../support/interactive.ts';
import { groupOf, modelServer, setModels } from '../support/models.ts';
import { serveHttp } from '../support/serve.ts';

const samples = useSamples();
const MEMORY = fromRoot('node_modules/@modelcontextprotocol/server-memory/dist/index.js');

test('the sample skill chains the shop and the memory server from `call`, over HTTP and over MCP', async () => {
  const w = await samples();
  const file = w.write('memory.jsonl', '');
  await w.text('add-mcp', 'memory', '--env', `MEMORY_FILE_PATH=${file}`, '--', process.execPath, MEMORY);
  await w.text('add-skills', fromRoot('samples/skills/remember-order.yaml'), '--name', 'skills');
  const saved = { saved: 'Order 7', products: 1 };
  const takeMemory = () => {
    expect(w.read('memory.jsonl')).toContain('it was shipped');
    w.write('memory.jsonl', '');
  };

  expect((await w.json('call', 'remember_order', 'order_id=7')).result).toEqual(saved);
  takeMemory();

  const { request } = await serveHttp(w);
  expect((await request('GET /v1/skills')).skills).toMatchObject([{ id: 'remember_order', version: '1.0.0' }]);
  for (const id of ['remember_order', 'remember_order@1.0.0']) {
    expect(await request(`POST /v1/skills/${id}`, { order_id: 7 })).toMatchObject({ status: 200, result: saved });
    takeMemory();
  }
  expect((await request('POST /v1/skills/remember_order', {})).status).toBe(400);
  for (const id of ['shop_get_order', 'remember_order@2.0.0'])
    expect((await request(`POST /v1/skills/${id}`, { id: 7 })).status).toBe(404);

  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'serve'], env: w.env }));
  const call = { tool_name: 'skills_remember_order', tool_args: { order_id: 7 } };
  expect(JSON.parse((await client.callTool({ name: 'call_tool', arguments: call })).content[0].text)).toEqual(saved);
  takeMemory();
});

async function withModelStep(step, ...turns) {
  const [w, model] = [await samples({ KEY: 'key-of-the-workspace' }), await modelServer('openai', ...turns)];
  const steps = [{ model: { prompt: 'Judge order {id}', ...step } }];
  const tools_required = ['shop.get_order', 'notes.write_note'];
  w.write('judge.json', {
    id: 'judge',
    description: 'Judge an order',
    tools_required,
    context: { required_inputs: ['id'] },
    steps,
  });
  await w.text('add-skills', 'judge.json', '--name', 'skills');
  setModels(w, { main: groupOf({ ...model.provider, apiKey: '${KEY}' }), open: groupOf(model.provider) });
  return { w, model };
}

test("a model step is given only its own tools, whose replies are masked, under the skill's request id", async () => {
  const calls = [
    ['shop_get_order', { id: 7 }],
    ['shop_refund_order', { id: 7 }],
    ['notes_write_note', { title: 'key-of-the-workspace', text: 'x' }],
  ];
  const { w, model } = await withModelStep({}, { calls }, { text: '{"isLate": false}' });
  const { result, requestId } = await w.json('call', 'judge', 'id=7');
  expect(result).toEqual({ isLate: false });
  const { tools, messages } = model.bodies()[1];
  expect(tools.map((tool) => tool.function.name)).toEqual(['shop_get_order', 'notes_write_note']);
  expect(messages.map(({ content }) => content)).toEqual([
    'Judge order 7',
    null,
    expect.stringContaining('"status":"shipped"'),
    expect.stringContaining('not one of the tools'),
    expect.stringContaining('***'),
  ]);
  expect((await w.json('trace')).calls.map((call) => call.requestId)).toEqual([requestId, requestId, requestId]);
});

test('a model step that reaches its limit fails, and says what was done', async () => {
  const { w, model } = await withModelStep({ max_steps: 2 }, { calls: [['shop_get_order', { id: 7 }]] });
  const { error } = await w.outcome('call', 'judge', 'id=7');
  expect(error.message).toMatch(/at step model: The model reached the limit on steps.*\nAlready done.*get_order/);
  expect(model.requests).toHaveLength(2);
});

test("a tenant's model step cannot use a group that it was not granted", async () => {
  const { w, model } = await withModelStep({ group: 'open' }, { text: 'Fine' });
  await w.text('tenant', 'add', 'a', '--source', '*', '--model', 'main');
  expect((await w.outcome('call', 'judge', 'id=7', '--tenant', 'a')).error.message).toContain(
    'No model group is named "open"',
  );
  expect(model.requests).toEqual([]);
  await w.text('tenant', 'set', 'a', '--model', 'open');
  expect((await w.json('call', 'judge', 'id=7', '--tenant', 'a')).result).toBe('Fine');
});
