import { asToolfoldError, ToolfoldError } from '../core/errors.ts';
import { Catalog } from './catalog.ts';
import type { Tool } from './tool.ts';

/** A skill, or a tool that routes to another, that could not run. */
export interface BrokenUse {
  tool: Tool;
  kind: 'missing' | 'cycle';
  message: string;
}

const labelOf = ({ name, version }: Tool) => (version === undefined ? name : `${name}@${version}`);
const isSame = (a: Tool, b: Tool) => a.source === b.source && a.index === b.index;

/** Finds the missing tools and the cycles among a catalog's enabled sources. A hidden tool is not missing. */
export function brokenUses(catalog: Catalog): BrokenUse[] {
  const users = catalog.sources
    .flatMap(({ config, tools }) => (config.enabled === false ? [] : tools))
    .flatMap((tool) => tool.versions ?? tool)
    .filter(({ uses }) => uses);
  if (users.length === 0) return [];
  const whole = catalog.scope.sources ? new Catalog(catalog.state) : catalog;
  const lookup = whole.lookupAmong(whole.all);

  const usedBy = (tool: Tool) =>
    (tool.uses ?? [])
      .flatMap((spelling) => lookup.find(spelling) ?? [])
      .flatMap((used) => [used, ...(used.versions ?? []).filter(({ canary }) => canary)]);

  function cycleThrough(start: Tool): Tool[] | undefined {
    const paths = new Map([[labelOf(start), [start]]]);
    for (const path of paths.values()) {
      for (const next of usedBy(path.at(-1) ?? start)) {
        if (isSame(next, start)) return [...path, start];
        if (!paths.has(labelOf(next))) paths.set(labelOf(next), [...path, next]);
      }
    }
    return undefined;
  }

  return users.flatMap((tool) => {
    const faults = (tool.uses ?? []).flatMap((spelling): BrokenUse[] => {
      try {
        lookup.get(spelling);
        return [];
      } catch (error) {
        return [
          {
            tool,
            kind: 'missing',
            message: `${labelOf(tool)} needs a missing tool. ${asToolfoldError(error).message}`,
          },
        ];
      }
    });
    const cycle = cycleThrough(tool)?.map(labelOf).join(' → ');
    return cycle ? [...faults, { tool, kind: 'cycle', message: `${labelOf(tool)} is in a cycle: ${cycle}.` }] : faults;
  });
}

const FIXES = {
  missing: 'Add the source that has the tool first, or fix its name.',
  cycle: 'Take one of those calls out.',
};

export function refuseBrokenUses(catalog: Catalog): void {
  const faults = brokenUses(catalog).slice(0, 5);
  if (faults.length === 0) return;
  const hint = [...new Set(faults.map(({ kind }) => FIXES[kind]))].join(' ');
  throw new ToolfoldError('invalid_file', faults.map(({ message }) => message).join('\n'), { hint });
}
