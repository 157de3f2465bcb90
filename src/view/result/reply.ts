import type { CallResult } from '../../call/types.ts';
import { asToolfoldError, type ErrorReport } from '../../core/errors.ts';
import { stringifyJson } from '../../core/json.ts';
import type { ToolOutput } from '../../core/output.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Reply } from '../types.ts';
import { contentOf, dataIn, textResourcesOf } from './content.ts';
import { cut } from './cut.ts';
import { failureText } from './failure.ts';
import { type PageOptions, pageOf } from './page.ts';
import { selectFrom, selector } from './select.ts';

export type ReplyLimits = Pick<PageOptions, 'maxChars' | 'maxFieldChars'>;
type ResultReplyOptions = ReplyLimits & Pick<PageOptions, 'select' | 'resultId'>;

interface Shaped {
  reply: Reply;
  /** The whole result, when the reply shows less and tells the model where to read on. */
  withheld?: unknown;
}

/** The least room in which an error's body is worth showing. */
const ROOM_FOR_A_BODY = 150;

export const failureReply = (error: ErrorReport, { maxChars }: ReplyLimits): Reply => ({
  text: clip(failureText(error), maxChars),
  isError: true,
});

export const fallbackNote = ({ kind, reason }: NonNullable<CallResult['fallback']>): string =>
  `The call failed, and this is ${kind === 'cached' ? 'an earlier result' : 'a default'}. ${reason.code}: ${reason.message}`;

function failed({ requestId, output }: CallResult, error: ErrorReport, options: ResultReplyOptions): Shaped {
  const { maxChars } = options;
  // Wrong arguments are the model's to fix. Other failures are ones that a person may have to trace.
  const trace = ['invalid_arguments', 'unknown_tool'].includes(error.code) ? '' : `\nRequest id: ${requestId}`;
  const head = clip(failureText(error), Math.max(maxChars - trace.length, 20)) + trace;
  const body = output && dataIn(contentOf(output).value);
  const room = maxChars - head.length - 1;
  const isSaid = body === undefined || body === null || error.message.includes(oneLine(bodyText(body)));
  if (isSaid || room < ROOM_FOR_A_BODY) return { reply: { text: head, isError: true } };
  const page = pageOf(body, { ...options, select: undefined, maxChars: room });
  return { reply: { text: `${head}\n${page.text}`, isError: true }, withheld: page.isCut ? body : undefined };
}

const bodyText = (body: unknown) => (typeof body === 'string' ? body : stringifyJson(body));

function notesOf({ fallback, repairs }: CallResult, { maxChars }: ReplyLimits): Record<string, string> {
  const brief = (text: string) => clip(oneLine(text), Math.max(60, Math.floor(maxChars / 8)));
  return {
    ...(fallback && { _fallback: brief(fallbackNote(fallback)) }),
    ...(repairs.length > 0 && { _repairs: brief(repairs.map(({ path, reason }) => `${path}: ${reason}`).join('; ')) }),
  };
}

async function succeeded(result: CallResult, output: ToolOutput, options: ResultReplyOptions): Promise<Shaped> {
  const notes = notesOf(result, options);
  const { value, attachments } = contentOf(output);
  if (options.select) {
    try {
      const { whole, part } = selectFrom(output, await selector(options.select));
      const page = pageOf(part, { ...options, notes });
      return { reply: { text: page.text, isError: false }, withheld: page.isCut ? whole : undefined };
    } catch (thrown) {
      // The call has run, so its result is given all the same.
      notes._select = clip(`Not applied. ${asToolfoldError(thrown).message}`, 120);
    }
  }
  const isEmpty = value === null || value === undefined || value === '';
  let shown: unknown = isEmpty ? 'Done. The result is empty.' : value;
  const pageOfShown = () => pageOf(shown, { ...options, select: undefined, notes });
  let page = pageOfShown();
  // Text stays exactly as it came, unless it has to be cut and is JSON.
  if (typeof shown === 'string' && (page.isCut || options.maxFieldChars)) {
    shown = dataIn(shown);
    page = pageOfShown();
  }
  const structured = output.kind === 'mcp' ? output.value.structuredContent : undefined;
  // What was cut from the text must not come back beside it.
  if (!page.isCut && !options.maxFieldChars) attachments.push(...textResourcesOf(output));
  const reply: Reply = {
    text: page.text,
    isError: false,
    ...(attachments.length > 0 && { attachments }),
    ...(structured !== undefined && !page.isCut && cut(structured, options.maxChars) === structured
      ? { structuredContent: structured }
      : {}),
  };
  return { reply, withheld: page.isCut ? shown : undefined };
}

/** How a call ended, as a model reads it. */
export async function resultReply(result: CallResult, options: ResultReplyOptions): Promise<Shaped> {
  if (result.error) return failed(result, result.error, options);
  return succeeded(result, result.output ?? { kind: 'data', value: result.request }, options);
}
