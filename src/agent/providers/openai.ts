import type {
  ChatCompletionChunk,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { stringifyJson } from '../../core/json.ts';
import { formatView } from '../../view/formats/formats.ts';
import { unlessEmpty } from '../../view/formats/provider.ts';
import { argumentsOf } from '../calls.ts';
import type { Message, Prompt, StopReason } from '../types.ts';
import { eventsOf } from './events.ts';
import { thinkingFor } from './history.ts';
import type { Provider } from './provider.ts';

/** How compatible hosts stream a model's thinking. Some want `reasoning_content` back with its tool calls. */
type Reasoning = { reasoning_content?: string; reasoning?: string };

const STOPS = new Map<string, StopReason>([
  ['length', 'length'],
  ['content_filter', 'filtered'],
]);

function messageOf(message: Message, model: string): ChatCompletionMessageParam & Reasoning {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.call.id, content: message.text };
  const calls = message.calls.map((call) => ({
    id: call.id,
    type: 'function' as const,
    // Some hosts refuse a history that holds malformed arguments.
    function: { name: call.name, arguments: stringifyJson(argumentsOf(call) ?? {}) },
  }));
  return {
    role: 'assistant',
    content: message.text || (calls.length > 0 ? null : ''),
    tool_calls: unlessEmpty(calls),
    reasoning_content: thinkingFor<string>(message, model).join('') || undefined,
  };
}

function formatOf({ json }: Prompt): ChatCompletionCreateParamsStreaming['response_format'] {
  if (!json?.schema) return json && { type: 'json_object' };
  return { type: 'json_schema', json_schema: { ...json, name: json.name ?? 'answer' } };
}

/** Chat Completions, which Ollama, llama.cpp and most hosts speak too. */
export const provider: Provider = {
  url: 'https://api.openai.com/v1',
  headers: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),

  request(prompt, { model, url = provider.url }) {
    const { messages, tools } = formatView(prompt, 'openai');
    const { toolChoice: choice } = prompt;
    const body: ChatCompletionCreateParamsStreaming = {
      model,
      messages: [...messages, ...prompt.messages.map((message) => messageOf(message, model))],
      tools,
      tool_choice: tools && (typeof choice === 'object' ? { type: 'function', function: choice } : choice),
      temperature: prompt.temperature,
      top_p: prompt.topP,
      stop: prompt.stop,
      response_format: formatOf(prompt),
      // OpenAI's newer models refuse the older name, which is the only one that many other hosts know.
      [/\.openai\.(?:azure\.)?com\//.test(url) ? 'max_completion_tokens' : 'max_tokens']: prompt.maxOutputTokens,
      stream: true,
      stream_options: { include_usage: true },
    };
    return { path: '/chat/completions', body };
  },

  async *read(response) {
    // Some hosts give no index, or the same one to every call, so a new id starts a call too.
    const open = new Map<number | undefined, { slot: number; id?: string }>();
    let slots = 0;
    for await (const { choices, usage } of eventsOf<ChatCompletionChunk>(response)) {
      const choice = choices?.[0];
      const delta: ChatCompletionChunk.Choice.Delta & Reasoning = choice?.delta ?? {};
      if (delta.reasoning_content || delta.reasoning) yield { thinking: true, block: delta.reasoning_content };
      if (delta.content || delta.refusal) yield { text: delta.content || delta.refusal || '' };
      for (const { index, id, function: part } of delta.tool_calls ?? []) {
        const known = open.get(index);
        const current = known && !(id && part?.name && id !== known.id) ? known : { slot: slots++, id };
        open.set(index, current);
        const given: unknown = part?.arguments ?? '';
        const text = typeof given === 'string' ? given : stringifyJson(given);
        yield { slot: current.slot, call: { id, name: part?.name, arguments: text } };
      }
      if (choice?.finish_reason) yield { stop: STOPS.get(choice.finish_reason) ?? 'end' };
      if (usage) yield { usage: { input: usage.prompt_tokens, output: usage.completion_tokens } };
    }
  },
};
