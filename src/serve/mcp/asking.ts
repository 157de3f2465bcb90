import type { Tool } from '../../catalog/tool.ts';
import { isObject, type JsonObject, stringifyJson } from '../../core/json.ts';
import type { InputRequest, InputResponse } from '../../core/output.ts';
import { clip, escapeControls, formatNumber } from '../../core/text.ts';

/** How long a person has to answer. */
export const ANSWER_MS = 10 * 60_000;
export const UNANSWERED: InputResponse = { action: 'cancel' };

const SHOWN_CHARS = 8000;

/** Puts a question to the client's user. `isFirstStep` says that nothing of the call has run yet. */
export type Ask = (question: InputRequest, isFirstStep?: boolean) => Promise<InputResponse>;

/** The kinds of question that a client can put to its user: `form`, `url`, both or none. */
export function modesOf({ elicitation }: JsonObject): string[] {
  if (!isObject(elicitation)) return [];
  const named = ['form', 'url'].filter((mode) => isObject(elicitation[mode]));
  return named.length > 0 ? named : ['form'];
}

/** A question as a request. What tied it to the server that asked is left out. */
export function elicitation({ key: _, _meta, task: _task, ...params }: InputRequest): JsonObject {
  return { method: 'elicitation/create', params };
}

/** Whatever is not a clear answer counts as none. */
export function answerFrom(result: unknown): InputResponse {
  if (!isObject(result)) return UNANSWERED;
  const { action, content } = result;
  if (action === 'accept') return { action, ...(isObject(content) && { content }) };
  return action === 'decline' ? { action } : UNANSWERED;
}

/** A form with no fields: accepting it is the yes. */
export function confirmationOf({ name, risk, endpoint }: Tool, args: JsonObject): InputRequest {
  const text = escapeControls(stringifyJson(args, 2));
  const cut =
    text.length > SHOWN_CHARS ? `\n${formatNumber(text.length - SHOWN_CHARS)} more characters are not shown.` : '';
  return {
    key: 'confirm',
    message: `Run ${name} (${endpoint ? `${endpoint}, ` : ''}risk: ${risk}) with these arguments?\n${clip(text, SHOWN_CHARS)}${cut}`,
    requestedSchema: { type: 'object', properties: {} },
  };
}
