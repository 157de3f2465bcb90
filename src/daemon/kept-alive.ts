import type { Catalog } from '../catalog/catalog.ts';
import { kindOf, type SourceConfig } from '../workspace/config/source.ts';

export const isKeptAlive = (config: SourceConfig | undefined): boolean =>
  config !== undefined && config.enabled !== false && kindOf(config).isKeptAlive(config);

/** Whether a call belongs to the daemon: the tool's source is kept alive, or that of a tool which it uses. */
export function needsDaemon(catalog: Catalog, spelling: string): boolean {
  const reached = new Set([catalog.lookup.find(spelling)]);
  for (const tool of reached) for (const used of tool?.uses ?? []) reached.add(catalog.lookup.find(used));
  const configs = [...reached].flatMap((tool) => (tool ? catalog.source(tool.source).config : []));
  // A user's module must see the command's own process, and be loaded afresh.
  return configs.some(isKeptAlive) && !configs.some((config) => kindOf(config).runsUserCode);
}
