import { kindOf } from '../workspace/config/source.ts';
import type { CatalogIndex, IndexPart } from './catalog-index.ts';
import { isStopWord, termOf, wordsOf } from './words.ts';

/** What many titles and hosts have, whatever the product. */
const GENERIC = /^(?:apis?|rest|http|web|www|mcp|server|service|openapi|swagger|tools?|public|local(?:host)?|v?\d+|.)$/;
/** A word chooses a source only where that source has at least this share of the tools that hold it. */
const OWN_SHARE = 0.6;

/** A source's name and prefix, the first telling word of its title, and the site that it is at. */
function namesOf({ source: { name, prefix, config, snapshot } }: IndexPart): string[] {
  const isTelling = (word: string) => !GENERIC.test(word) && !isStopWord(word);
  const title = (snapshot.info.title ?? '')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu)
    ?.find(isTelling);
  const site = /^https?:\/\/(?:[^/]*\.)?([^./]+)\.[a-z]+(?:[:/]|$)/.exec(kindOf(config).location(config))?.[1];
  return [name, prefix, ...name.split(/[_-]/), title ?? '', site ?? '']
    .map((word) => word.toLowerCase().replace(/[_-]/g, ''))
    .filter((word) => word !== '' && isTelling(word));
}

/** The name itself, its start with or without `ctl` or `cli`, or its short form by the count of inner letters. */
function standsFor(word: string, name: string): boolean {
  const start = word.replace(/(?:ctl|cli)$/, '');
  return (
    word === name ||
    (start.length >= 4 && name.startsWith(start)) ||
    word === `${name[0]}${name.length - 2}${name.at(-1)}`
  );
}

/** The sources that a query names, and the query without the words that name them. */
export function namedSources(index: CatalogIndex, text: string): { parts: IndexPart[]; rest: string } {
  const names = index.parts.map((part) => ({ part, names: namesOf(part) }));
  const chosen = new Set<IndexPart>();
  const rest = text.replace(/(?<![\w/.@-])[a-z][\w-]*(?:'s)?(?![\w/@-]|\.\w)/gi, (typed) => {
    const word = typed.toLowerCase().replace(/'s$|[_-]/g, '');
    const parts = names.flatMap((each) => (each.names.some((name) => standsFor(word, name)) ? each.part : []));
    if (parts.length === 0) return typed;
    const [term, own] = [termOf(word), index.within(parts)];
    const isWhole = names.some((each) => each.names.includes(word));
    // A source may be named with a word that others use too, such as `files`.
    if (isWhole && own.count(term) < OWN_SHARE * index.count(term)) return typed;
    // The start of a name may be a word of its own, such as `post`.
    if (!isWhole && index.count(term) - own.count(term) > 2) return typed;
    for (const part of parts) chosen.add(part);
    return ' ';
  });
  return { parts: [...chosen], rest: wordsOf(rest).every(isStopWord) ? text : rest };
}
