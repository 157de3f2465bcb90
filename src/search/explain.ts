import type { Tool } from '../catalog/tool.ts';
import type { Boosts } from './boosts.ts';
import type { CatalogIndex } from './catalog-index.ts';
import type { FieldName } from './fields.ts';
import type { Query, WordMatch } from './query.ts';
import type { ScoreBonuses } from './ranking.ts';

/** One part of a score. */
export interface Reason {
  kind: WordMatch['kind'] | keyof Boosts | 'meaning' | 'exact' | 'phrasings';
  points: number;
  /** A word of the query, the stem that it matched, and where the tool holds that. */
  word?: string;
  term?: string;
  fields?: FieldName[];
}

/** The points add up to the score. */
export type Explanation = Reason[];

export function explain(index: CatalogIndex, query: Query, tool: Tool, additions: ScoreBonuses): Explanation {
  const words = query.words.flatMap(({ word, readings }) =>
    readings
      .flatMap(({ kind, term, weight }) => {
        const found = index.find(tool, term);
        return found
          ? { kind, points: weight * found.strength * (additions.sourceShare ?? 1), word, term, fields: found.fields }
          : [];
      })
      .sort((a, b) => b.points - a.points)
      .slice(0, 1),
  );
  const base = words.reduce((sum, { points }) => sum + points, 0);
  const { boosts = {}, meaning = 0, exactName = 0, phrasings = 0 } = additions;
  const reasons = [
    ...words,
    ...Object.entries<number>(boosts).map(([kind, share]) => ({ kind, points: base * share }) as Reason),
    { kind: 'meaning', points: meaning } as const,
    { kind: 'exact', points: exactName } as const,
    { kind: 'phrasings', points: phrasings } as const,
  ];
  return reasons.filter(({ points }) => points > 0);
}
