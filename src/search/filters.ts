import type { Tool } from '../catalog/tool.ts';
import { ToolfoldError } from '../core/errors.ts';
import { didYouMean } from '../core/suggest.ts';
import type { Risk } from '../core/tool.ts';

export interface Filters {
  /** Only tools of these groups, in any case. */
  groups?: readonly string[];
  risks?: readonly Risk[];
}

/** The test that a tool must pass, if there is one. A group that none of `tools` is in is refused. */
export function filterOf(tools: readonly Tool[], { groups, risks }: Filters): ((tool: Tool) => boolean) | undefined {
  if (!groups?.length && !risks?.length) return undefined;
  const known = groups?.length ? [...new Set(tools.map(({ group }) => group))] : [];
  const wanted = new Set(
    groups?.flatMap((name) => {
      const matches = known.filter((group) => group.toLowerCase() === name.toLowerCase());
      if (matches.length > 0) return matches;
      const hint = didYouMean(name, known) ?? 'See the groups with `toolfold list`.';
      throw new ToolfoldError('not_found', `No group is named ${JSON.stringify(name)}.`, { hint });
    }),
  );
  return ({ group, risk }) => (wanted.size === 0 || wanted.has(group)) && (!risks?.length || risks.includes(risk));
}
