import { distance } from 'fastest-levenshtein';
import type { CatalogIndex } from './catalog-index.ts';
import { type Action, actionsOf, relativesOf, SELF } from './thesaurus.ts';
import { isStopWord, isUnspaced, termOf, wordsOf } from './words.ts';

/** One way in which a tool can hold a word of the query. */
export interface Reading {
  term: string;
  kind: 'word' | 'synonym' | 'prefix' | 'typo' | 'compound';
  /** How much it counts, beside 1 for the word itself. */
  likeness: number;
  /** The score of a tool that is all about it. */
  weight: number;
}

export interface QueryWord {
  word: string;
  /** A tool scores by the best of them. */
  readings: Reading[];
}

export interface Query {
  text: string;
  allWords: boolean;
  words: QueryWord[];
  actions: Action[];
}

export interface QueryOptions {
  /** Only tools that hold every word, or a word that starts with it. No synonyms, no corrections. */
  allWords?: boolean;
  /** The last word may be unfinished. */
  typing?: boolean;
}

const MOST_GUESSES = 8;
const LIKENESS = { unfinished: 0.9, prefix: 0.6, typo: 0.7, compound: 0.9, self: 0.5 };

type Guess = Omit<Reading, 'weight'>;

const guess = (word: string, kind: Reading['kind'], likeness: number): Guess => ({
  term: termOf(word),
  kind,
  likeness,
});
const sorted = (word: string) => [...word].sort().join('');

/** One slip, or two in a long word. Swapping neighbours is one. */
function isSlip(typed: string, word: string): boolean {
  if (Math.abs(typed.length - word.length) > 2) return false;
  const slips = distance(typed, word);
  return slips === 1 || (slips === 2 && (typed.length >= 9 || sorted(typed) === sorted(word)));
}

/** The spellings that most visible tools hold. */
function likeliest(
  index: CatalogIndex,
  words: string[],
  kind: Reading['kind'],
  likeness: number,
  most: number,
): Guess[] {
  return [...new Set(words.map(termOf))]
    .map((term) => ({ term, count: index.count(term) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .slice(0, most)
    .map(({ term }) => ({ term, kind, likeness }));
}

function corrections(index: CatalogIndex, word: string): Guess[] {
  if (word.length < 4 || /\d/.test(word)) return [];
  const near = [...new Set(word.slice(0, 2))].flatMap((initial) => index.wordsStarting(initial));
  const slips = near.filter((other) => isSlip(word, other));
  return likeliest(index, slips, 'typo', LIKENESS.typo, MOST_GUESSES);
}

function guessesFor(index: CatalogIndex, word: string, isUnfinished: boolean, isStrict: boolean): Guess[] {
  const own = guess(word, 'word', 1);
  const isKnown = index.count(own.term) > 0;
  const mayBePrefix =
    isUnfinished || (isUnspaced(word) ? word.length === 1 : word.length > 2 && (!isKnown || isStrict));
  const likeness = isUnfinished ? LIKENESS.unfinished : LIKENESS.prefix;
  const most = isStrict ? Infinity : MOST_GUESSES;
  const longer = mayBePrefix ? likeliest(index, index.wordsStarting(word), 'prefix', likeness, most) : [];
  if (isStrict) return [own, ...longer];
  const relatives = relativesOf(word).map((relative) => guess(relative.word, 'synonym', relative.likeness));
  const isMistyped = !isKnown && longer.length === 0 && relatives.length === 0;
  return [own, ...relatives, ...longer, ...(isMistyped ? corrections(index, word) : [])];
}

/** A guess is never worth more for being rarer than the commonest reading. */
function weighed(index: CatalogIndex, word: string, guesses: Guess[]): QueryWord {
  const found = guesses.filter(
    ({ term }, at) => index.count(term) > 0 && guesses.findIndex((other) => other.term === term) === at,
  );
  const ceiling = found[0] ? index.rarity(found[0].term) : 0;
  const weightOf = ({ term, likeness }: Guess) => likeness * Math.min(ceiling, index.rarity(term));
  return { word, readings: found.map((each) => ({ ...each, weight: weightOf(each) })) };
}

/** Reads a query against the words that the visible tools hold. */
export function parseQuery(index: CatalogIndex, text: string, { allWords = false, typing }: QueryOptions): Query {
  const wholes: string[] = [];
  const all = wordsOf(text, wholes);
  const unfinished = typing && !/\s$/.test(text) ? all.at(-1) : undefined;
  const telling = all.filter((word) => word === unfinished || !isStopWord(word));
  const words = [...new Set(telling.length > 0 ? telling : all)].map((word) =>
    weighed(index, word, guessesFor(index, word, word === unfinished, allWords)),
  );
  if (!allWords) {
    const joined = all.slice(1).map((word, at) => `${all[at]}${word}`);
    for (const word of new Set([...wholes, ...joined])) {
      const compound = weighed(index, word, [guess(word, 'compound', LIKENESS.compound)]);
      if (compound.readings.length > 0) words.push(compound);
    }
    const self = all.find((word) => SELF.words.has(word));
    const names = SELF.names.map((name) => guess(name, 'synonym', LIKENESS.self));
    if (self && telling.length < 5) words.push(weighed(index, self, names));
  }
  return {
    text: text.trim(),
    allWords,
    words,
    actions:
      telling
        .slice(0, 2)
        .map(actionsOf)
        .find((actions) => actions.length > 0) ?? [],
  };
}
