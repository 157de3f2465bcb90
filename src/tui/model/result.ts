import type { CallResult } from '../../call/types.ts';
import { stringifyJson } from '../../core/json.ts';
import type { Progress, RequestPreview, ToolOutput } from '../../core/output.ts';
import { plural } from '../../core/text.ts';
import type { Section } from './page.ts';
import { errorSection } from './pages.ts';

export const progressNote = ({ progress, total, message }: Progress): string =>
  [total ? `${Math.round((100 * progress) / total)}%` : String(progress), message ?? []].flat().join(' ');

function requestText(request: RequestPreview): string {
  if (request.kind === 'other') return `${request.target}\n\n${stringifyJson(request.payload, 2)}`;
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`);
  return [`${request.method} ${request.url}`, ...headers, ...(request.body ? ['', request.body] : [])].join('\n');
}

function outputSection(output: ToolOutput): Section {
  const title = 'Whole result';
  const note = output.kind !== 'mcp' && output.status ? `HTTP ${output.status}` : undefined;
  if (output.kind === 'binary')
    return { title, note, text: `${output.mediaType}, ${plural(output.bytes.length, 'byte')}` };
  const { value } = output;
  return typeof value === 'string'
    ? { title, note, text: value }
    : { title, note, text: stringifyJson(value, 2), isJson: true };
}

/** A call as a person reads it, with nothing cut. */
export function resultSections({ error, fallback, repairs, request, output }: CallResult): Section[] {
  const repaired = repairs.map(({ path, reason }) => `${path}: ${reason}`).join('\n');
  const sections: (Section | '' | undefined)[] = [
    error && errorSection(error),
    fallback && { title: `Fallback (${fallback.kind})`, text: fallback.reason.message, tone: 'caution' },
    repaired && { title: 'Repairs', text: repaired, tone: 'caution' },
    request && { title: 'Request', note: 'not sent', text: requestText(request) },
    output && outputSection(output),
  ];
  return sections.flatMap((section) => section || []);
}
