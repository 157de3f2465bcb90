import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../core/abort.ts';
import { withFilesAsBase64 } from '../../core/bytes.ts';
import { ToolfoldError } from '../../core/errors.ts';
import { isObject, type JsonObject, parseJson, stringifyJson } from '../../core/json.ts';
import type { ContentBlock, InputRequest, McpResult, ToolOutput } from '../../core/output.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Invocation } from '../source.ts';
import { tooLarge } from './failures.ts';
import { argumentHeaders } from './http/argument-headers.ts';
import { unquoteLongIntegers } from './http/long-integers.ts';
import type { McpSession } from './session.ts';
import type { McpBinding } from './types.ts';

const MOST_ROUNDS = 20;
/** A server that asks nothing, and only wants to be called again, is not called at once. */
const PAUSE_MS = 250;

export async function callTool(session: McpSession, invocation: Invocation): Promise<ToolOutput> {
  const received = await session.calls.track(invocation, (token) => converse(session, invocation, token));
  const { maxResponseBytes, tool } = invocation;
  const marked = stringifyJson(received);
  const json = unquoteLongIntegers(marked);
  if (Buffer.byteLength(json) > maxResponseBytes) throw tooLarge(session.context.name, maxResponseBytes);
  const raw = json === marked ? received : (parseJson(json) as JsonObject);

  const { resultType: _, ...fields } = raw;
  const content = blocksOf(raw.content);
  const value: McpResult = { ...fields, content };
  const output: ToolOutput = { kind: 'mcp', value };
  if (value.isError !== true) return output;
  const text = session.context.secrets.mask(content.map((block) => block.text ?? '').join(' '));
  const message = `${tool.remoteName} failed: ${clip(oneLine(text), 300) || 'it gave no reason.'}`;
  throw new ToolfoldError('tool_error', message, { delivery: 'answered', output });
}

/** Some servers give one block, or bare text, in place of a list of blocks. */
const blocksOf = (content: unknown) =>
  [content]
    .flat()
    .map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block))
    .filter(isObject) as ContentBlock[];

/** Calls the tool, and again with the user's answers for as long as it asks for input. */
async function converse(session: McpSession, invocation: Invocation, progressToken: number): Promise<JsonObject> {
  const { tool, definition, args, signal, requestId, traceparent } = invocation;
  const binding = (definition.binding ?? {}) as McpBinding;
  const params = {
    name: tool.remoteName,
    arguments: await withFilesAsBase64(args),
    _meta: { progressToken, traceparent },
  };
  const isModern = session.dialect.handshake === 'discover';
  if (binding.isTask && !isModern) return runAsTask(session, params, signal);

  const headers = { 'x-request-id': requestId, traceparent, ...(isModern && argumentHeaders(binding, args)) };
  const options = { signal, headers };
  let followUp = {};
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const result = await session.request('tools/call', { ...params, ...followUp }, options);
    if (result.resultType !== 'input_required') return result;
    followUp = { inputResponses: await answer(result.inputRequests, invocation), requestState: result.requestState };
  }
  throw new ToolfoldError('tool_error', `${tool.remoteName} still asks for input after ${MOST_ROUNDS} rounds.`, {
    delivery: 'answered',
  });
}

async function answer(requests: unknown, { tool, onInput, signal }: Invocation): Promise<JsonObject | undefined> {
  const entries = Object.entries(isObject(requests) ? requests : {});
  if (entries.length === 0) return sleep(PAUSE_MS, undefined, { signal });
  const answers: [string, unknown][] = [];
  for (const [key, request] of entries) {
    const { method, params } = isObject(request) ? request : ({} as JsonObject);
    if (method !== 'elicitation/create' || !isObject(params)) {
      const message = `${tool.remoteName} needs ${String(method)} from its client, which toolfold does not offer.`;
      throw new ToolfoldError('tool_error', message, { delivery: 'answered' });
    }
    const question: InputRequest = { ...params, key, message: String(params.message ?? '') };
    answers.push([key, onInput ? await unlessAborted(onInput(question), signal) : { action: 'cancel' }]);
  }
  return Object.fromEntries(answers);
}

/** Revision 2025-11-25: the call gives a task, and asking for its result waits until it ends. */
async function runAsTask(session: McpSession, params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
  const created = await session.request('tools/call', { ...params, task: {} }, { signal });
  if (!isObject(created.task)) return created;
  const task = { taskId: created.task.taskId };
  try {
    return await session.request('tasks/result', task, { signal });
  } finally {
    if (signal.aborted) session.request('tasks/cancel', task, {}).catch(() => undefined);
  }
}
