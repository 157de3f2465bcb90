import type { GenerateContentResponse, Part } from '@google/genai';
import { ToolfoldError } from '../../core/errors.ts';
import { stringifyJson } from '../../core/json.ts';
import { formatView } from '../../view/formats/formats.ts';
import { argumentsOf } from '../calls.ts';
import type { Message, Prompt, StopReason } from '../types.ts';
import { eventsOf } from './events.ts';
import { alternating } from './history.ts';
import type { ModelProvider } from './provider.ts';

/** Gemini demands a signature on a turn's first call, and takes this one for a turn that it did not make. */
const UNSIGNED = 'skip_thought_signature_validator';

function partsOf(message: Message): Part[] {
  if (message.role === 'tool') {
    const response = { [message.isError ? 'error' : 'output']: message.text };
    return [{ functionResponse: { id: message.call.id, name: message.call.name, response } }];
  }
  const calls = (message.role === 'user' ? [] : message.calls).map((call, at) => ({
    functionCall: { id: call.id, name: call.name, args: argumentsOf(call) ?? {} },
    thoughtSignature: call.signature ?? (at === 0 ? UNSIGNED : undefined),
  }));
  return [...(message.text ? [{ text: message.text }] : []), ...calls];
}

function choiceOf({ toolChoice: choice }: Prompt) {
  const allowedFunctionNames = typeof choice === 'object' ? [choice.name] : undefined;
  return choice && { functionCallingConfig: { mode: choice === 'none' ? 'NONE' : 'ANY', allowedFunctionNames } };
}

function stopOf(reason: string): StopReason {
  // Gemini withholds such a call, so there is nothing to answer. Another try may do better.
  if (/FUNCTION_CALL|TOOL_CALL/.test(reason)) throw new ToolfoldError('source_failed', `It stopped with ${reason}.`);
  return reason === 'STOP' ? 'end' : reason === 'MAX_TOKENS' ? 'length' : 'filtered';
}

export const provider: ModelProvider = {
  url: 'https://generativelanguage.googleapis.com',
  headers: (apiKey) => ({ ...(apiKey && { 'x-goog-api-key': apiKey }) }),

  request(prompt, { model }) {
    const { systemInstruction, tools } = formatView(prompt, 'gemini');
    const turns = alternating(prompt.messages, partsOf);
    const body = {
      systemInstruction,
      contents: turns.map(({ isModel, parts }) => ({ role: isModel ? 'model' : 'user', parts })),
      tools,
      toolConfig: tools && choiceOf(prompt),
      generationConfig: {
        temperature: prompt.temperature,
        topP: prompt.topP,
        maxOutputTokens: prompt.maxOutputTokens,
        stopSequences: prompt.stop,
        responseMimeType: prompt.json && 'application/json',
        responseJsonSchema: prompt.json?.schema,
      },
    };
    const name = encodeURIComponent(model.replace(/^models\//, ''));
    return { path: `/v1beta/models/${name}:streamGenerateContent?alt=sse`, body };
  },

  async *read(response) {
    let slot = 0;
    for await (const { candidates, promptFeedback, usageMetadata } of eventsOf<GenerateContentResponse>(response)) {
      const candidate = candidates?.[0];
      for (const { text, thought, functionCall: call, thoughtSignature: signature } of candidate?.content?.parts ??
        []) {
        if (text) yield thought ? { thinking: true } : { text };
        if (!call) continue;
        yield {
          slot: slot++,
          call: { id: call.id, name: call.name, arguments: stringifyJson(call.args ?? {}), signature },
        };
      }
      if (usageMetadata) {
        const { promptTokenCount: input, candidatesTokenCount = 0, thoughtsTokenCount = 0 } = usageMetadata;
        yield { usage: { input, output: candidatesTokenCount + thoughtsTokenCount } };
      }
      if (promptFeedback?.blockReason) yield { stop: 'filtered' };
      if (candidate?.finishReason) yield { stop: stopOf(candidate.finishReason) };
    }
  },
};
