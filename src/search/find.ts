import type { Tool } from '../catalog/tool.ts';
import type { Risk } from '../core/tool.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { parseQuery, type QueryOptions } from './query.ts';
import { boostBest, highest, scoreWords } from './rank.ts';

export interface SearchOptions extends QueryOptions {
  /** Default 10. */
  limit?: number;
  /** How many of the best to skip. */
  offset?: number;
  groups?: readonly string[];
  risks?: readonly Risk[];
}

export interface Hit {
  tool: Tool;
  /** Comparable only within one search. */
  score: number;
}

export interface Found {
  hits: Hit[];
  /** How many tools match, on all pages. */
  total: number;
}

export function find(index: CatalogIndex, text: string, options: SearchOptions): Found {
  const { limit = 10, offset = 0 } = options;
  const query = parseQuery(index, text, options);
  const scores = scoreWords(index, query, options.allWords);
  boostBest(index, query, scores);
  const { places, total } = highest(scores, offset + limit);
  const hits = places.slice(offset).map((place) => ({ tool: index.tools[place] as Tool, score: scores[place] ?? 0 }));
  return { hits, total };
}

/** How far ahead of the next a hit must be to be taken without asking. */
const CLEAR_LEAD = 1.25;

/** The first hit's tool, if it is well ahead of the second. */
export function clearWinner({ hits: [first, second] }: Found): Tool | undefined {
  return first && first.score >= CLEAR_LEAD * (second?.score ?? 0) ? first.tool : undefined;
}
