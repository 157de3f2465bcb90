import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { loopback } from '../support/http.ts';
import { useSamples } from '../support/interactive.ts';
import { groupOf, modelServer, setModels } from '../support/models.ts';
import { serveHttp } from '../support/serve.ts';

const samples = useSamples();
const GET_ORDER = ['call_tool', { tool_name: 'shop_get_order', tool_args: { id: 7 } }];
const ASKED = { model: 'main', messages: [{ role: 'user', content: 'Where is order 7?' }] };
const NOTIFY = { type: 'function', function: { name: 'notify', parameters: { type: 'object', properties: {} } } };
const clientOf = ({ url }, apiKey = 'none', maxRetries = 0) => new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries });
const failureOf = (promise) => promise.then(() => 'It was accepted.').catch((error) => error);

async function served(kind, ...turns) {
  const [w, model] = [await samples(), await modelServer(kind, ...turns)];
  setModels(w, { main: groupOf(model.provider, { retryTimes: 0 }) });
  const server = await serveHttp(w);
  return { model, server, client: clientOf(server), chat: clientOf(server).chat.completions };
}

test('the gateway runs its own tools, and the official client gets one answer, whole or streamed', async () => {
  const turns = [{ text: 'Looking.', calls: [GET_ORDER] }, { text: 'Shipped.' }];
  const { chat, client, model } = await served('anthropic', ...turns, ...turns);
  const request = { ...ASKED, messages: [{ role: 'system', content: 'Be brief.' }, ...ASKED.messages], max_tokens: 50 };
  const expected = {
    model: 'main',
    choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: 'Looking.\n\nShipped.' } }],
    usage: { prompt_tokens: 200, completion_tokens: 20, total_tokens: 220 },
  };
  expect(await chat.create(request)).toMatchObject(expected);
  expect(
    await chat.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion(),
  ).toMatchObject(expected);
  expect(model.bodies()[1]).toMatchObject({
    max_tokens: 50,
    system: [{ text: expect.stringMatching(/shop_get_order.*\n\nBe brief.$/s) }],
  });
  expect(model.bodies()[1].messages[2].content[0].content).toContain('"status":"shipped"');
  expect((await client.models.list()).data).toEqual([await client.models.retrieve('main')]);
});

test.each([false, true])(
  "the caller's tools are handed back, and the gateway's steps are kept (stream: %s)",
  async (stream) => {
    const { chat, model } = await served(
      'openai',
      { calls: [GET_ORDER] },
      { calls: [['notify', { to: 'me' }], GET_ORDER] },
      { text: 'Told.' },
    );
    const send = (request) => (stream ? chat.stream(request).finalChatCompletion() : chat.create(request));
    const [{ message, finish_reason }] = (await send({ ...ASKED, tools: [NOTIFY], tool_choice: 'required' })).choices;
    expect([finish_reason, message.tool_calls]).toMatchObject([
      'tool_calls',
      [{ function: { name: 'notify', arguments: '{"to":"me"}' } }],
    ]);

    const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Sent' };
    const next = await send({ ...ASKED, tools: [NOTIFY], messages: [...ASKED.messages, message, result] });
    expect(next.choices[0].message.content).toBe('Told.');
    expect(model.bodies().map(({ tool_choice }) => tool_choice)).toEqual(['required', 'required', undefined]);
    const answered = model.bodies()[2].messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
    expect(answered).toEqual(['call_1_0', 'call_2_1', 'call_2_0']);
  },
);

test("failures come in OpenAI's shape, with a status until the stream opens", async () => {
  const { chat, server, model } = await served(
    'openai',
    [429, { error: { message: 'Slow down' } }, { 'retry-after': '7' }],
    { text: 'Half', cut: 'end' },
    { calls: [GET_ORDER] },
    [500, {}],
  );
  const image = { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:,' } }] };
  for (const [change, status, text] of [
    [{ model: 'other' }, 404, 'No model group'],
    [{ messages: [] }, 400, 'messages'],
    [{ messages: [image] }, 400, 'Send only text'],
    [{ messages: [{ role: 'tool', tool_call_id: 'x', content: '' }] }, 400, 'answers no earlier'],
    [{ tools: [{ type: 'function', function: { name: 'call_tool' } }] }, 400, 'another name'],
  ]) {
    const failure = await failureOf(chat.create({ ...ASKED, ...change }));
    expect(failure).toMatchObject({
      status,
      type: 'invalid_request_error',
      param: null,
      message: expect.stringContaining(text),
    });
  }
  const limited = await failureOf(chat.create({ ...ASKED, stream: true }));
  expect([limited.constructor, limited.headers.get('retry-after')]).toEqual([OpenAI.RateLimitError, '7']);
  expect((await failureOf(chat.stream(ASKED).finalChatCompletion())).message).toContain('cut short');

  // A tool has run by then, so the client must not send the request again.
  expect((await failureOf(clientOf(server, 'none', 2).chat.completions.create(ASKED))).status).toBe(502);
  expect(model.requests).toHaveLength(4);
});

test('a tenant sees and uses only its own groups, with its own key, under its rate limit', async () => {
  const w = await samples({
    MODEL_KEY: 'key-of-the-workspace',
    A_KEY: 'key-of-tenant-a',
    OPENAI_API_KEY: 'key-in-the-air',
  });
  const model = await modelServer('openai', { text: 'Hi' });
  setModels(w, {
    main: groupOf({ ...model.provider, apiKey: '${MODEL_KEY}' }),
    fallback: groupOf({ ...model.provider, apiKey: 'key-typed-in-the-file' }),
    private: groupOf(model.provider),
  });
  const add = async (...args) => (await w.json('tenant', 'add', ...args)).key;
  const keys = [
    await add('a', '--model', 'ma*', '--secret', 'MODEL_KEY=${A_KEY}', '--rate-limit', '0.001'),
    await add('b', '--model', 'main', '--model', 'fallback'),
  ];
  const server = await serveHttp(w);
  const [a, b, stranger] = [...keys, 'wrong'].map((key) => clientOf(server, key));
  const ask = (client, group) => failureOf(client.chat.completions.create({ ...ASKED, model: group }));

  expect((await a.models.list()).data.map(({ id }) => id)).toEqual(['main']);
  expect(await ask(a, 'privat')).toMatchObject({ status: 404, message: expect.not.stringContaining('private') });
  expect(await ask(a, 'private')).toMatchObject({ status: 404 });
  expect(await ask(a, 'main')).toBe('It was accepted.');
  expect(await ask(a, 'main')).toMatchObject({ status: 429 });
  for (const group of ['main', 'fallback']) expect(await ask(b, group)).toMatchObject({ status: 403 });
  expect(await ask(stranger, 'main')).toMatchObject({ status: 401, type: 'authentication_error' });
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer key-of-tenant-a']);
  expect(model.bodies()[0].tools).toBeUndefined();
});

test('a tool that is hidden in the middle of a chat is refused', async () => {
  const w = await samples({ TOOLFOLD_ADMIN_TOKEN: 'admin-token' });
  const model = await modelServer('openai', { calls: [GET_ORDER] }, { text: 'Done.' });
  const hiding = await loopback(async ({ url, body }) => {
    await server.as('admin-token')('POST /v1/admin/govern', { tool: 'shop_get_order', exposure: 'hidden' });
    const turn = await fetch(model.url + url, { method: 'POST', body });
    return [200, await turn.text(), { 'content-type': 'text/event-stream' }];
  });
  setModels(w, { main: groupOf({ ...model.provider, url: hiding.url }) });
  const server = await serveHttp(w);
  await clientOf(server).chat.completions.create(ASKED);
  expect(model.bodies()[1].messages.at(-1).content).toContain('unknown_tool');
});
