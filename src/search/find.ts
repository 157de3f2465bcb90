import type { Tool } from '../catalog/tool.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { type Explanation, explain } from './explain.ts';
import { type Filters, filterOf } from './filters.ts';
import { parseQuery, type QueryOptions } from './query.ts';
import type { EmbeddingScores } from './ranking.ts';
import { Ranking } from './ranking.ts';
import { type Suggestions, suggest } from './suggest.ts';

export interface RankingOptions extends QueryOptions, Filters {
  /** Default 10. */
  limit?: number;
  /** How many of the best to skip. */
  offset?: number;
  explain?: boolean;
}

export interface Hit {
  tool: Tool;
  /** Comparable only within one search. */
  score: number;
  /** The query is its name, or else the share of the query's words that it holds. */
  match: 'exact' | number;
  explanation?: Explanation;
}

export interface SearchHits {
  hits: Hit[];
  /** How many tools match, on all pages. */
  total: number;
  /** Given when none does. */
  suggestions?: Suggestions;
}

export function find(
  index: CatalogIndex,
  text: string,
  options: RankingOptions,
  meaning?: EmbeddingScores,
): SearchHits {
  const { limit = 10, offset = 0 } = options;
  const passes = filterOf(index.tools, options);
  const query = parseQuery(index, text, options);
  const ranking = new Ranking(index, query, passes, meaning);
  const { places, total } = ranking.best(offset + limit);
  if (total === 0)
    return { hits: [], total, suggestions: suggest(passes ? index.tools.filter(passes) : index.tools, query) };
  const hits = places.slice(offset).map((place): Hit => {
    const tool = index.toolAt(place);
    const { score, match, ...parts } = ranking.partsAt(place);
    return { tool, score, match, ...(options.explain && { explanation: explain(index, query, tool, parts) }) };
  });
  return { hits, total };
}

const CLEAR_LEAD = 1.25;
const CLEAR_MATCH = 0.5;

/** The tool to take without asking: the one named, or one that holds half the words and is well ahead of the next. */
export function clearWinner({ hits: [first, second] }: SearchHits): Tool | undefined {
  if (first?.match === 'exact') return second?.match === 'exact' ? undefined : first.tool;
  return first && first.match >= CLEAR_MATCH && first.score >= CLEAR_LEAD * (second?.score ?? 0)
    ? first.tool
    : undefined;
}
