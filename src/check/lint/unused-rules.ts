import type { CatalogSource } from '../../catalog/catalog.ts';
import { toolMatcher } from '../../catalog/rules.ts';
import { isGlob } from '../../core/glob.ts';

/** The allow, deny and govern rules of a source that match none of its tools, hidden ones included. */
export function unusedRules({ name: source, config, tools }: CatalogSource): string[] {
  const rules = { allow: config.allow ?? [], deny: config.deny ?? [], govern: Object.keys(config.tools ?? {}) };
  const spellings = new Set(
    tools.flatMap(({ name, remoteName, endpoint = name }) =>
      [name, remoteName, endpoint].map((text) => text.toLowerCase()),
    ),
  );
  const isUsed = (rule: string) => (isGlob(rule) ? tools.some(toolMatcher(rule)) : spellings.has(rule.toLowerCase()));
  return Object.entries(rules).flatMap(([kind, globs]) =>
    globs.filter((glob) => !isUsed(glob)).map((glob) => `${source}: ${kind} "${glob}" matches no tool`),
  );
}
