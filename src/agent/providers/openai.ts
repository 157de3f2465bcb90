import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { stringifyJson } from '../../core/json.ts';
import { formatView } from '../../view/formats/formats.ts';
import { unlessEmpty } from '../../view/formats/provider.ts';
import { patternsInWords } from '../../view/formats/rules.ts';
import { argumentsOf } from '../calls.ts';
import type { Message, Prompt } from '../types.ts';
import { thinkingFor } from './history.ts';
import { piecesOfStream, piecesOfWhole, type Reasoning } from './openai-answer.ts';
import type { ModelProvider } from './provider.ts';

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
export const provider: ModelProvider = {
  url: 'https://api.openai.com/v1',
  headers: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),

  request(prompt, { model, url = provider.url }) {
    const isOpenAi = /\.openai\.(?:azure\.)?com\//.test(url);
    const { messages, tools } = formatView(prompt, 'openai', { hostRules: isOpenAi ? [] : [patternsInWords] });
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
      [isOpenAi ? 'max_completion_tokens' : 'max_tokens']: prompt.maxOutputTokens,
      stream: true,
      stream_options: { include_usage: true },
    };
    return { path: '/chat/completions', body };
  },

  read: piecesOfStream,
  readWhole: piecesOfWhole,
};
