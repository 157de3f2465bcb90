import type { Catalog, CatalogSource } from '../catalog/catalog.ts';
import type { Lookup } from '../catalog/lookup.ts';
import type { Tool } from '../catalog/tool.ts';
import type { Cache } from '../core/stores.ts';
import { buildIndex } from './build.ts';
import { FIELDS, type FieldName, fieldsKey } from './fields.ts';
import { FULL_STRENGTH, SourceIndex } from './source-index.ts';

/** Raise it when the same tools would be indexed differently. */
const INDEX_FORMAT = 3;

/** Each snapshot's last index, so that a running process keeps it from one catalog to the next, cache or no cache. */
const loaded = new WeakMap<object, { key: string; index: SourceIndex }>();

function indexOf(source: CatalogSource, cache: Cache): SourceIndex {
  const [slot, key] = [`index-${source.name}`, `${INDEX_FORMAT} ${source.name} ${fieldsKey(source)}`];
  const kept = loaded.get(source.snapshot);
  if (kept?.key === key) return kept.index;
  const saved = cache.read(slot, key);
  const bytes = saved ?? buildIndex(source);
  if (!saved) cache.write(slot, key, bytes);
  const index = new SourceIndex(bytes);
  loaded.set(source.snapshot, { key, index });
  return index;
}

interface IndexPart {
  source: string;
  index: SourceIndex;
  /** For each tool of the snapshot, its place in `tools`, or -1 when it is not visible. */
  places: Int32Array;
  visible: number;
}

/** BM25's inverse document frequency. */
const rarityOf = (count: number, among: number) => Math.log(1 + (among - count + 0.5) / (count + 0.5));

function countIn({ index, places, visible }: IndexPart, term: string): number {
  const tools = index.postings(term)?.tools ?? [];
  if (visible === places.length) return tools.length;
  let count = 0;
  for (let at = 0; at < tools.length; at++) if (places[tools[at] ?? 0] !== -1) count++;
  return count;
}

/** The sources' indexes as one, seen through a catalog: nothing of a tool that is not visible is matched or given. */
export class CatalogIndex {
  readonly tools: readonly Tool[];
  readonly lookup: Lookup;
  readonly #parts: IndexPart[] = [];
  readonly #counts = new Map<string, number>();

  constructor(catalog: Catalog, cache: Cache) {
    this.tools = catalog.tools;
    this.lookup = catalog.lookup;
    let part: IndexPart | undefined;
    this.tools.forEach((tool, place) => {
      if (part?.source !== tool.source) {
        const source = catalog.source(tool.source);
        const places = new Int32Array(source.snapshot.tools.length).fill(-1);
        part = { source: source.name, index: indexOf(source, cache), places, visible: 0 };
        this.#parts.push(part);
      }
      part.places[tool.index] = place;
      part.visible++;
    });
  }

  toolAt(place: number): Tool {
    return this.tools[place] as Tool;
  }

  /** Visits each visible tool that holds a term, with how much it is about the term, from 0 to 1. */
  each(term: string, visit: (place: number, strength: number) => void): void {
    for (const { index, places } of this.#parts) {
      const { tools, strengths } = index.postings(term) ?? {};
      if (!tools || !strengths) continue;
      for (let at = 0; at < tools.length; at++) {
        const place = places[tools[at] ?? 0] ?? -1;
        if (place >= 0) visit(place, (strengths[at] ?? 0) / FULL_STRENGTH);
      }
    }
  }

  /** How many visible tools hold a term. */
  count(term: string): number {
    const known = this.#counts.get(term);
    if (known !== undefined) return known;
    const count = this.#parts.reduce((sum, part) => sum + countIn(part, term), 0);
    // Only terms that exist are kept, so that queries cannot grow the map without end.
    if (count > 0) this.#counts.set(term, count);
    return count;
  }

  rarity(term: string): number {
    return rarityOf(this.count(term), this.tools.length);
  }

  /** Among all that the sources offer, which takes no counting. For a term that a visible tool is known to hold. */
  roughRarity(term: string): number {
    const count = this.#parts.reduce((sum, { index }) => sum + (index.postings(term)?.tools.length ?? 0), 0);
    return rarityOf(
      count,
      this.#parts.reduce((sum, { places }) => sum + places.length, 0),
    );
  }

  /** How one tool holds a term. */
  find(tool: Tool, term: string): { strength: number; fields: FieldName[] } | undefined {
    const postings = this.#parts.find(({ source }) => source === tool.source)?.index.postings(term);
    const at = postings?.tools.indexOf(tool.index) ?? -1;
    if (!postings || at < 0) return undefined;
    const fields = FIELDS.filter((_, bit) => (postings.fields[at] ?? 0) & (1 << bit)).map(({ name }) => name);
    return { strength: (postings.strengths[at] ?? 0) / FULL_STRENGTH, fields };
  }

  /** Spellings to try, hidden tools' among them: use one only for its term, and only where that has a `count`. */
  wordsStarting(prefix: string): string[] {
    return this.#parts.flatMap(({ index: { words } }) => {
      const [start, end] = words.range(prefix);
      return Array.from({ length: end - start }, (_, at) => words.at(start + at));
    });
  }
}
