import type { CallResult } from '../../src/call/types.ts';
import { stringifyJson } from '../../src/core/json.ts';
import type { RequestPreview, ToolOutput } from '../../src/core/output.ts';
import { clip, printable } from '../../src/core/text.ts';
import { contentOf } from '../../src/view/result/content.ts';
import { statusOf } from '../../src/view/result/json.ts';
import { fallbackNote } from '../../src/view/result/reply.ts';
import type { Output } from '../support/output.ts';

function requestText(request: RequestPreview): string {
  if (request.kind === 'other') return `${request.target}\n\n${stringifyJson(request.payload, 2)}`;
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`);
  const body = request.body === undefined ? [] : ['', request.body];
  return [`${request.method} ${request.url}`, ...headers, ...body].join('\n');
}

function printOutput(out: Output, output: ToolOutput): void {
  const { value, attachments } = contentOf(output);
  if (typeof value === 'string') out.print(printable(value).replace(/\n$/, ''));
  else if (value !== null || statusOf(output) === undefined) out.json(value, 2);
  else out.note(`The result is empty (status ${statusOf(output)}).`);
  if (output.kind === 'binary' || attachments.length > 0) out.note('Save it with --output FILE.');
}

/** The whole result on stdout, and all that is said about it on stderr. */
export function printResult(out: Output, { repairs, fallback, request, output, error, requestId }: CallResult): void {
  const brief = (value: unknown) => clip(stringifyJson(value), 60);
  for (const { path, from, to } of repairs) out.note(`repaired ${path || 'arguments'}: ${brief(from)} → ${brief(to)}`);
  if (fallback) out.warn(fallbackNote(fallback));
  if (request) out.print(printable(requestText(request)));
  if (output) printOutput(out, output);
  if (!error) return;
  out.error(error);
  out.note(`request id: ${requestId}`);
}
