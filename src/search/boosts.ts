import type { Tool } from '../catalog/tool.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { pathOf } from './fields.ts';
import type { Query } from './query.ts';
import type { Action } from './thesaurus.ts';
import { isStopWord, termOf, wordsOf } from './words.ts';

/** Shares by which a tool's score grows, for what single words cannot show. */
export type Boosts = {
  /** The query says most of what its name, summary or path says. */
  coverage: number;
  /** Its HTTP method is the one that the query's verb implies. */
  method: number;
};

const METHODS: Record<Action, Record<string, number>> = {
  read: { GET: 1 },
  list: { GET: 1 },
  create: { POST: 1, PUT: 0.7 },
  update: { PATCH: 1, PUT: 1, POST: 0.5 },
  delete: { DELETE: 1 },
};

export function booster(index: CatalogIndex, { words, actions }: Query): (tool: Tool) => Boosts {
  const asked = new Map<string, number>();
  for (const { term, likeness } of words.flatMap(({ readings }) => readings))
    asked.set(term, Math.max(likeness, asked.get(term) ?? 0));
  const coverageOf = (text: string) => {
    const terms = [
      ...new Set(
        wordsOf(text)
          .filter((word) => !isStopWord(word))
          .map(termOf),
      ),
    ];
    const covered = terms.reduce((sum, term) => sum + index.rarity(term) * (asked.get(term) ?? 0), 0);
    return covered && covered / terms.reduce((sum, term) => sum + index.rarity(term), 0);
  };
  return (tool) => {
    const method = tool.endpoint?.split(' ')[0] ?? '';
    return {
      coverage: 0.2 * (coverageOf(tool.remoteName) + coverageOf(tool.summary) + coverageOf(pathOf(tool))),
      method: 0.25 * Math.max(0, ...actions.map((action) => METHODS[action][method] ?? 0)),
    };
  };
}
