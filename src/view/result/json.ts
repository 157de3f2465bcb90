import type { CallResult } from '../../call/types.ts';
import type { ToolOutput } from '../../core/output.ts';

/** A call as `--json` and the HTTP API give it. */
export interface CallJson extends Omit<CallResult, 'output'> {
  /** The parsed body of an HTTP tool, the whole result object of an MCP tool, or null. */
  result: unknown;
  /** The upstream HTTP status. */
  status?: number;
}

function resultOf(output: ToolOutput | undefined): unknown {
  if (output?.kind !== 'binary') return output?.value ?? null;
  const { bytes, mediaType } = output;
  return { mediaType, bytes: bytes.length, base64: Buffer.from(bytes).toString('base64') };
}

export const statusOf = (output: ToolOutput | undefined): number | undefined =>
  output?.kind === 'mcp' ? undefined : output?.status;

export function callJson({ ok, tool, requestId, elapsedMs, output, ...rest }: CallResult): CallJson {
  return { ok, tool, requestId, elapsedMs, status: statusOf(output), result: resultOf(output), ...rest };
}
