import type { Tool } from '../../catalog/tool.ts';
import { isStopWord, termOf, wordsOf } from '../../search/words.ts';
import { isUndescribed } from './descriptions.ts';

/** In a shorter summary, one more word is a real difference. */
const FEWEST_SHARED = 3;
/** Verbs that do not tell one tool from another, each group under its first. */
const SAME_VERBS = [
  'get fetch retrieve return read show',
  'create add',
  'delete remove',
  'update edit modify',
  'search find',
];
const VERBS = new Map(
  SAME_VERBS.map((group) => group.split(' ').map(termOf)).flatMap((terms) => terms.map((term) => [term, terms[0]])),
);

/** What a summary says, whatever its word order and endings. "A to B" still differs from "B to A". */
function termsOf(summary: string): string[] {
  const words = wordsOf(summary);
  const terms = words.flatMap((word, at) => {
    if (isStopWord(word)) return [];
    const term = VERBS.get(termOf(word)) ?? termOf(word);
    return words[at - 1] === 'to' ? `to ${term}` : term;
  });
  return [...new Set(terms)].sort();
}

/**
 * Tools whose summaries say the same, or the same but for one added word that the tool's name does not stress.
 * Each is looked up, so no pairs are tried.
 */
export function nearDuplicates(tools: readonly Tool[]): string[] {
  const described = tools
    .filter((tool) => !isUndescribed(tool))
    .map((tool) => ({ tool, terms: termsOf(tool.summary) }));
  const firstToSay = new Map(described.toReversed().map(({ tool, terms }) => [terms.join() || tool.summary, tool]));
  return described.flatMap(({ tool, terms }) => {
    const named = new Set(termsOf(tool.remoteName));
    const spare = terms.length > FEWEST_SHARED ? terms.filter((term) => !named.has(term.replace('to ', ''))) : [];
    const shorter = spare.map((added) => terms.filter((term) => term !== added).join());
    const twin = [terms.join() || tool.summary, ...shorter]
      .map((key) => firstToSay.get(key))
      .find((other) => other && other !== tool);
    if (!twin) return [];
    const said = twin.summary === tool.summary ? `both "${tool.summary}"` : `"${twin.summary}" and "${tool.summary}"`;
    return `${twin.name} and ${tool.name}: ${said}`;
  });
}
