import type { Catalog } from '../catalog/catalog.ts';
import type { Tool } from '../catalog/tool.ts';
import type { JsonObject } from '../core/json.ts';
import type { Risk } from '../core/tool.ts';

/** Hints of a source's own that no rule of the workspace overrules. */
const PASSED_ON = { title: 'string', idempotentHint: 'boolean', openWorldHint: 'boolean' };

export const hintsFor = (risk: Risk) => ({ readOnlyHint: risk === 'read', destructiveHint: risk === 'destructive' });

/** MCP's annotations for a tool that is given directly. */
export function annotationsOf(catalog: Catalog, tool: Tool): JsonObject {
  const own = catalog.definition(tool).annotations ?? {};
  const kept = Object.entries(PASSED_ON).flatMap(([key, type]) => (typeof own[key] === type ? [[key, own[key]]] : []));
  return { ...Object.fromEntries(kept), ...hintsFor(tool.risk) };
}
