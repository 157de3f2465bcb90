import type { Catalog } from '../catalog/catalog.ts';
import type { Tool } from '../catalog/tool.ts';

/** Finds the tool. Unless a version is pinned, each version on trial takes its share of the calls. */
export function lookUp(catalog: Catalog, spelling: string): Tool {
  const tool = catalog.lookup.get(spelling);
  // `name@version` finds the version itself, which lists no others.
  if (!tool.versions || tool.override.version === tool.version) return tool;
  let draw = Math.random();
  for (const version of tool.versions) {
    draw -= version.exposure === 'hidden' ? 0 : (version.canary ?? 0);
    if (draw < 0) return version;
  }
  return tool;
}
