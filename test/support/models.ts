import { loopback } from './http.ts';

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const jsonOf = (args = {}) => (typeof args === 'string' ? args : JSON.stringify(args));

/** Each gives a turn as its provider streams it: `body`, then the `end` that a stream cut short lacks. */
const WIRES = {
  openai({ text, calls, isFull }) {
    const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'm' };
    const delta = (part, finish_reason = null) =>
      data({ ...head, choices: [{ index: 0, delta: part, finish_reason }] });
    const call = (index, rest) => delta({ tool_calls: [{ index, ...rest }] });
    const body = [
      delta({ role: 'assistant', content: '' }),
      ...(text ? halves(text).map((content) => delta({ content })) : []),
      ...calls.map(({ id, name }, at) => call(at, { id, type: 'function', function: { name, arguments: '' } })),
      // The arguments of parallel calls take turns.
      ...[0, 1].flatMap((half) =>
        calls.map(({ json }, at) => call(at, { function: { arguments: halves(json)[half] } })),
      ),
    ];
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    const reason = isFull ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
    return { body, end: [delta({}, reason), data({ ...head, choices: [], usage }), 'data: [DONE]\n\n'] };
  },

  'openai-responses'({ text, calls, isFull, thinking }) {
    const event = (type, rest) => `event: response.${type}\n${data({ type: `response.${type}`, ...rest })}`;
    const part = { type: 'output_text', text, annotations: [] };
    const output = [
      thinking && { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'seal' },
      text && { type: 'message', id: 'msg_1', role: 'assistant', phase: 'commentary', content: [part] },
      ...calls.map(({ id, name, json }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: json,
      })),
    ].filter(Boolean);
    const itemEvents = (item, output_index) => {
      const at = { output_index, content_index: 0 };
      const deltas = (type, whole) => halves(whole).map((delta) => event(type, { ...at, delta }));
      const empty = { ...item, content: item.content && [{ ...part, text: '' }], arguments: item.arguments && '' };
      return [
        event('output_item.added', { ...at, item: empty }),
        ...(item.content ? deltas('output_text.delta', text) : []),
        ...(item.arguments ? deltas('function_call_arguments.delta', item.arguments) : []),
        event('output_item.done', { ...at, item }),
      ];
    };
    const response = { id: 'resp_1', output, usage: { input_tokens: 100, output_tokens: 10 } };
    const full = { ...response, incomplete_details: { reason: 'max_output_tokens' } };
    return {
      body: [event('created', { response: { id: 'resp_1', output: [] } }), ...output.flatMap(itemEvents)],
      end: [isFull ? event('incomplete', { response: full }) : event('completed', { response })],
    };
  },

  anthropic({ text, calls, isFull, thinking }) {
    const event = (type, rest) => `event: ${type}\n${data({ type, ...rest })}`;
    const pieces = (whole, type, key) => halves(whole).map((half) => ({ type, [key]: half }));
    const signed = { type: 'signature_delta', signature: 'seal' };
    const blocks = [
      thinking && [{ type: 'thinking', thinking: '' }, [...pieces(thinking, 'thinking_delta', 'thinking'), signed]],
      text && [{ type: 'text', text: '' }, pieces(text, 'text_delta', 'text')],
      ...calls.map(({ id, name, json }) => [
        { type: 'tool_use', id, name, input: {} },
        pieces(json, 'input_json_delta', 'partial_json'),
      ]),
    ].filter(Boolean);
    const usage = { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 1 };
    const body = [
      event('message_start', { message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage } }),
      event('ping'),
      ...blocks.flatMap(([content_block, deltas], index) => [
        event('content_block_start', { index, content_block }),
        ...deltas.map((delta) => event('content_block_delta', { index, delta })),
        event('content_block_stop', { index }),
      ]),
    ];
    const stop_reason = isFull ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    return {
      body,
      end: [event('message_delta', { delta: { stop_reason }, usage: { output_tokens: 10 } }), event('message_stop')],
    };
  },

  gemini({ text, calls, isFull, thinking }) {
    const chunk = (parts, more, rest) =>
      data({ candidates: [{ content: { role: 'model', parts }, ...more }], ...rest }).replaceAll('\n', '\r\n');
    const parts = calls.map(({ name, json }, at) => ({
      functionCall: { name, args: JSON.parse(json) },
      thoughtSignature: thinking && at === 0 ? 'seal' : undefined,
    }));
    const body = [
      ...(thinking ? [chunk([{ text: thinking, thought: true }])] : []),
      ...(text ? halves(text).map((half) => chunk([{ text: half }])) : []),
      ...(calls.length > 0 ? [chunk(parts)] : []),
    ];
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 6, thoughtsTokenCount: 4 };
    return { body, end: [chunk([{ text: '' }], { finishReason: isFull ? 'MAX_TOKENS' : 'STOP' }, { usageMetadata })] };
  },
};

export const KINDS = Object.keys(WIRES);

/**
 * A loopback provider that gives these turns in order, and then the last one again. Each costs 100 tokens in and 10 out.
 * A turn is `{text, calls: [[name, args]], thinking, isFull}`, with `cut` as 'reset', 'end' or 'stall' to stop it short;
 * `{events}` for a stream of one's own; `[status, body, headers]`; or a function from the request's body to one of those.
 */
export async function modelServer(kind, ...turns) {
  const server = await loopback(({ number, body }, response) => {
    const scripted = turns[Math.min(number, turns.length) - 1];
    const turn = typeof scripted === 'function' ? scripted(JSON.parse(body)) : scripted;
    if (Array.isArray(turn)) return turn;
    const calls = (turn.calls ?? []).map(([name, args], at) => ({
      id: `call_${number}_${at}`,
      name,
      json: jsonOf(args),
    }));
    const wire = turn.events
      ? { body: turn.events.map((each) => (typeof each === 'string' ? each : data(each))), end: [] }
      : WIRES[kind]({ ...turn, calls });
    const bytes = Buffer.from([...wire.body, ...(turn.cut ? [] : wire.end)].join(''));
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    // In pieces that split events and characters.
    for (let at = 0; at < bytes.length; at += 7) response.write(bytes.subarray(at, at + 7));
    if (turn.cut === 'reset') setTimeout(() => response.destroy(), 50);
    else if (turn.cut !== 'stall') response.end();
  });
  const provider = { kind, model: 'm', url: kind.startsWith('openai') ? `${server.url}/v1` : server.url };
  return { ...server, provider, bodies: () => server.requests.map(({ body }) => JSON.parse(body)) };
}

/** A model group that does not wait between tries. */
export const groupOf = (providers, policy) => ({
  providers: [providers].flat(),
  policy: { retryDelayMs: 0, ...policy },
});

/** Sets the model groups of a `workspace()`. */
export const setModels = (w, models) =>
  w.edit((config) => {
    config.models = models;
  });
