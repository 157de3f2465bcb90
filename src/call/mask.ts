import type { Catalog } from '../catalog/catalog.ts';
import type { ErrorReport } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { ContentBlock, ToolOutput } from '../core/output.ts';
import { hasReference, type Secrets } from '../core/secrets.ts';
import { kindOf } from '../workspace/config/source.ts';
import { literalSecrets } from '../workspace/credentials.ts';
import type { CallResult } from './types.ts';

const primed = new WeakSet<Catalog>();

/** Learns the credentials in the workspace's settings, so that even a call which never uses them cannot log one. */
export function learnSecrets(catalog: Catalog, secrets: Secrets): void {
  if (primed.has(catalog)) return;
  primed.add(catalog);
  const { auth, headers, sources = {} } = catalog.config;
  const parts = Object.values(sources).map((source) => kindOf(source).secrets(source));
  for (const part of [{ auth, headers }, ...parts]) {
    for (const secret of literalSecrets(part)) secrets.remember(secret);
    for (const text of [...Object.values(part.auth ?? {}), ...Object.values(part.headers ?? {})]) {
      try {
        if (typeof text === 'string' && hasReference(text)) secrets.resolve(text);
      } catch {
        // One that is not set cannot leak. The call that needs it will say so.
      }
    }
  }
}

/** An MCP block holds its bytes as base64, where a secret cannot be seen as text. */
function maskBlock(block: ContentBlock, secrets: Secrets): ContentBlock {
  const masked = (base64: string) => {
    const bytes = Buffer.from(base64, 'base64');
    const clean = secrets.maskBytes(bytes);
    return clean === bytes ? base64 : Buffer.from(clean).toString('base64');
  };
  const { data, resource } = block;
  if (typeof data === 'string') return { ...block, data: masked(data) };
  if (!isObject(resource) || typeof resource.blob !== 'string') return block;
  return { ...block, resource: { ...resource, blob: masked(resource.blob) } };
}

export function maskOutput(output: ToolOutput, secrets: Secrets): ToolOutput {
  if (output.kind !== 'mcp') return secrets.maskDeep(output);
  const content = output.value.content.map((block) => maskBlock(block, secrets));
  return secrets.maskDeep({ ...output, value: { ...output.value, content } });
}

/** Masks all that a tool or a caller could have put a secret in. Names and codes are left as they are. */
export function maskResult(result: CallResult, secrets: Secrets): CallResult {
  const { output, request, repairs, error, fallback } = result;
  const masked = (report: ErrorReport) => ({
    ...report,
    message: secrets.mask(report.message),
    hint: secrets.mask(report.hint),
  });
  let data: Pick<CallResult, 'output' | 'request' | 'repairs'>;
  try {
    data = { output: output && maskOutput(output, secrets), ...secrets.maskDeep({ request, repairs }) };
  } catch {
    // The stack ran out. What cannot be masked is withheld.
    const message = 'The call ended, but its data is nested too deeply to read.';
    const tooDeep: ErrorReport = { code: 'too_large', message, hint: 'Ask the tool for less.' };
    return {
      ...result,
      ok: false,
      output: undefined,
      request: undefined,
      repairs: [],
      fallback: undefined,
      error: tooDeep,
    };
  }
  return {
    ...result,
    ...data,
    error: error && masked(error),
    fallback: fallback && { ...fallback, reason: masked(fallback.reason) },
  };
}
