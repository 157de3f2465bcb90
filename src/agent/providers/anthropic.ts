import { Stream } from '@anthropic-ai/sdk/core/streaming';
import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  MessageDeltaUsage,
  RawMessageStreamEvent,
  ThinkingBlock,
} from '@anthropic-ai/sdk/resources/messages';
import { ToolfoldError } from '../../core/errors.ts';
import { formatView } from '../../view/formats/formats.ts';
import { argumentsOf } from '../calls.ts';
import type { Message, Prompt, StopReason } from '../types.ts';
import { alternating, thinkingFor } from './history.ts';
import type { ModelProvider } from './provider.ts';

/** Anthropic demands a figure. */
const MAX_OUTPUT_TOKENS = 8192;

const STOPS = new Map<string, StopReason>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'filtered'],
  ['schema_enforcement_failed', 'filtered'],
]);

/** An earlier turn may be another provider's, whose ids hold characters that Anthropic refuses. */
const idOf = ({ id }: { id: string }) => id.replace(/[^\w-]/g, '_');

function blocksOf(message: Message, model: string): ContentBlockParam[] {
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: idOf(message.call), content: message.text, is_error: message.isError }];
  const text: ContentBlockParam[] = message.text.trim() ? [{ type: 'text', text: message.text }] : [];
  if (message.role === 'user') return text;
  const calls = message.calls.map(
    (call): ContentBlockParam => ({
      type: 'tool_use',
      id: idOf(call),
      name: call.name,
      input: argumentsOf(call) ?? {},
    }),
  );
  return [...thinkingFor<ContentBlockParam>(message, model), ...text, ...calls];
}

function choiceOf({ toolChoice: choice }: Prompt): MessageCreateParamsStreaming['tool_choice'] {
  if (typeof choice === 'object') return { type: 'tool', name: choice.name };
  return choice && { type: choice === 'required' ? 'any' : 'none' };
}

function outputOf({ json }: Prompt): MessageCreateParamsStreaming['output_config'] {
  if (!json) return undefined;
  if (json.schema) return { format: { type: 'json_schema', schema: json.schema } };
  throw new ToolfoldError('usage', 'Anthropic gives JSON only to a schema.', { hint: 'Give one.' });
}

/** Anthropic counts cached input apart from the rest. */
function usageOf(usage: Partial<MessageDeltaUsage> = {}) {
  const { input_tokens: fresh, cache_creation_input_tokens: written, cache_read_input_tokens: read } = usage;
  const input = typeof fresh === 'number' ? fresh + (written ?? 0) + (read ?? 0) : undefined;
  return { usage: { input, output: usage.output_tokens } };
}

export const provider: ModelProvider = {
  url: 'https://api.anthropic.com',
  headers: (apiKey) => ({ 'anthropic-version': '2026-10-21', ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),

  request(prompt, { model }) {
    const { system, tools } = formatView(prompt, 'anthropic');
    const turns = alternating(prompt.messages, (message) => blocksOf(message, model));
    // Its SDK no longer has `temperature` or `top_p`, so they are not sent.
    const body: MessageCreateParamsStreaming = {
      model,
      system,
      messages: turns.map(({ isModel, parts }) => ({ role: isModel ? 'assistant' : 'user', content: parts })),
      tools,
      tool_choice: tools && choiceOf(prompt),
      max_tokens: prompt.maxOutputTokens ?? MAX_OUTPUT_TOKENS,
      stop_sequences: prompt.stop,
      output_config: outputOf(prompt),
      stream: true,
    };
    return { path: '/v1/messages', body };
  },

  async *read(response) {
    // The empty client keeps the SDK from logging a broken event to the terminal.
    const events = Stream.fromSSEResponse<RawMessageStreamEvent>(response, new AbortController(), {} as never);
    let thought: ThinkingBlock = { type: 'thinking', thinking: '', signature: '' };
    for await (const event of events) {
      if (event.type === 'message_start') yield usageOf(event.message.usage);
      else if (event.type === 'message_delta') {
        yield usageOf(event.usage);
        if (event.delta.stop_reason) yield { stop: STOPS.get(event.delta.stop_reason) ?? 'end' };
      } else if (event.type === 'content_block_start') {
        const block = event.content_block;
        if (block.type === 'tool_use') yield { slot: event.index, call: { id: block.id, name: block.name } };
        if (block.type === 'text' && block.text) yield { text: block.text };
        if (block.type === 'thinking') thought = block;
        if (block.type === 'thinking' || block.type === 'redacted_thinking') yield { thinking: true, block };
      } else if (event.type === 'content_block_delta') {
        const { delta } = event;
        if (delta.type === 'text_delta') yield { text: delta.text };
        if (delta.type === 'input_json_delta') yield { slot: event.index, call: { arguments: delta.partial_json } };
        if (delta.type === 'thinking_delta') thought.thinking += delta.thinking;
        if (delta.type === 'signature_delta') thought.signature = delta.signature;
      }
    }
  },
};
