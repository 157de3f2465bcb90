import type { Tool } from '../catalog/tool.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { actionFit, conventionalAction, pathOf } from './endpoint.ts';
import type { Query } from './query.ts';
import { isStopWord, termOf, wordsOf } from './words.ts';

/** Shares by which a tool's score grows, for what single words cannot show. */
export type Boosts = {
  /** The query says most of what its name, summary or path says. */
  coverage: number;
  /** Its HTTP method, or else the verb in its name, does what the query sets out to do. */
  method: number;
  /** It has the query's words as typed, and gives one thing or many as the query asks. */
  wording: number;
};

const WEIGHTS = { name: 0.25, summary: 0.15, path: 0.2, method: 0.6, spelling: 0.3, number: 0.25 };

const tellingWords = (text: string) => wordsOf(text).filter((word) => !isStopWord(word));
const isPlural = (word: string) => /[^isu]s$/.test(word);

export function booster(index: CatalogIndex, { words, verb, actions }: Query): (tool: Tool) => Boosts {
  const asked = new Map<string, { word: string; likeness: number }>();
  for (const { word, readings } of words) {
    for (const { term, likeness } of readings)
      if (likeness > (asked.get(term)?.likeness ?? 0)) asked.set(term, { word, likeness });
  }

  const weights = new Map<string, number>();
  /** Rare words count for more: they are what sets the tool apart. */
  function coverageOf(text: string[]): number {
    let covered = 0;
    let whole = 0;
    for (const term of new Set(text.map(termOf))) {
      const weight = weights.get(term) ?? Math.sqrt(index.roughRarity(term));
      weights.set(term, weight);
      covered += weight * (asked.get(term)?.likeness ?? 0);
      whole += weight;
    }
    return covered && covered / whole;
  }

  /** `order` fits `GET /orders/{id}`, and `orders` fits `GET /orders`. */
  function fitsInNumber(tool: Tool, path: string[]): boolean {
    const word = asked.get(termOf(path.at(-1) ?? ''))?.word;
    return word !== undefined && conventionalAction(tool) === (isPlural(word) ? 'list' : 'get');
  }

  return (tool) => {
    const [name, summary, path] = [
      tellingWords(tool.remoteName),
      tellingWords(tool.summary),
      tellingWords(pathOf(tool)),
    ];
    // Which of several verbs a summary happens to use says little.
    const spelled = words.filter(({ word }) => word !== verb && summary.includes(word)).length / words.length;
    return {
      coverage:
        WEIGHTS.name * coverageOf(name) + WEIGHTS.summary * coverageOf(summary) + WEIGHTS.path * coverageOf(path),
      method: WEIGHTS.method * actionFit(tool, name, actions),
      wording: WEIGHTS.spelling * spelled + (fitsInNumber(tool, path) ? WEIGHTS.number : 0),
    };
  };
}
