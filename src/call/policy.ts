import type { Catalog } from '../catalog/catalog.ts';
import type { Tool } from '../catalog/tool.ts';
import type { Policy } from '../core/tool.ts';

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

export type CallPolicy = Policy & Required<Pick<Policy, 'idempotent' | 'maxResponseBytes'>>;

/** For each key the nearest wins: the tool's override, what it declares, its source, the workspace. */
export function policyOf(catalog: Catalog, tool: Tool): CallPolicy {
  const levels = [
    catalog.config.policy,
    catalog.source(tool.source).config.policy,
    catalog.definition(tool).policy,
    tool.override.policy,
  ];
  return Object.assign({ idempotent: tool.idempotent ?? false, maxResponseBytes: MAX_RESPONSE_BYTES }, ...levels);
}
