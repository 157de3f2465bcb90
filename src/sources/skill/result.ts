import { bytesJson } from '../../core/bytes.ts';
import { jsonOrText } from '../../core/json.ts';
import type { ToolOutput } from '../../core/output.ts';

/** A tool's output as later steps see it. */
export function resultOf(output: ToolOutput): unknown {
  if (output.kind === 'data') return output.value;
  if (output.kind === 'binary') return bytesJson(output.bytes, output.mediaType);
  const { structuredContent, content } = output.value;
  const texts = content.flatMap((block) => (block.type === 'text' ? (block.text ?? []) : []));
  return structuredContent ?? (texts.length > 0 ? jsonOrText(texts.join('\n')) : output.value);
}
