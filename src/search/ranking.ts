import type { Tool } from '../catalog/tool.ts';
import { type Boosts, booster } from './boosts.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { highest } from './highest.ts';
import type { Query } from './query.ts';

/** How similar each visible tool's embedding is to a query's, and the share of a score that this decides. */
export interface EmbeddingScores {
  similarities: Float32Array;
  weight: number;
}

/** How many of the best get a closer look. That only adds to a score, so the order holds from page to page. */
const CLOSER_LOOK = 40;
/** How many tools can score by meaning. */
const NEAREST = 100;

/** What was added to the score of a tool's words. */
export interface ScoreBonuses {
  boosts?: Boosts;
  meaning?: number;
  exactName?: number;
}

const squeezed = (text: string) => text.toLowerCase().replace(/[\s_./:-]+/g, '');
/** Only such text is worth a pass over every name. */
const LIKE_A_NAME = /^(?:\w+ \/\S*|\S*(?:[_./:@-]|[a-z][A-Z])\S*)$/;

/** The score of every visible tool for one query. Tools are known by their places in the index. */
export class Ranking {
  readonly #scores: Float32Array;
  /** How many of the query's words each tool holds. */
  readonly #held: Uint16Array;
  readonly #additions = new Map<number, ScoreBonuses>();

  constructor(
    private readonly index: CatalogIndex,
    private readonly query: Query,
    private readonly passes?: (tool: Tool) => boolean,
    meaning?: EmbeddingScores,
  ) {
    this.#scores = new Float32Array(index.tools.length);
    this.#held = new Uint16Array(index.tools.length);
    this.#scoreWords();
    this.#exclude(this.#scores);
    const leaders = this.best(CLOSER_LOOK).places;
    this.#boost(leaders);
    if (meaning) this.#fuse(meaning);
    this.#putNamedFirst(leaders);
  }

  best(count: number): { places: number[]; total: number } {
    return highest(this.#scores, count);
  }

  partsAt(place: number): ScoreBonuses & { score: number; match: 'exact' | number } {
    const additions = this.#additions.get(place);
    const match = additions?.exactName ? 'exact' : Math.min(1, (this.#held[place] ?? 0) / this.query.words.length);
    return { ...additions, score: this.#scores[place] ?? 0, match };
  }

  /** BM25F, where each word counts by the best of its readings. */
  #scoreWords(): void {
    const [scores, held, best] = [this.#scores, this.#held, new Float32Array(this.#scores.length)];
    for (const { readings } of this.query.words) {
      best.fill(0);
      for (const { term, weight } of readings) {
        this.index.each(term, (place, strength) => {
          const earlier = best[place] ?? 0;
          if (weight * strength <= earlier) return;
          if (earlier === 0) held[place] = (held[place] ?? 0) + 1;
          best[place] = weight * strength;
          scores[place] = (scores[place] ?? 0) + weight * strength - earlier;
        });
      }
    }
  }

  /** Zeroes the values of tools that a filter or `allWords` rules out. */
  #exclude(values: Float32Array): void {
    const needed = this.query.allWords ? this.query.words.length : 0;
    if (!this.passes && needed === 0) return;
    this.index.tools.forEach((tool, place) => {
      if (values[place] && ((this.#held[place] ?? 0) < needed || this.passes?.(tool) === false)) values[place] = 0;
    });
  }

  #boost(places: number[]): void {
    const boostsOf = booster(this.index, this.query);
    for (const place of places) {
      const boosts = boostsOf(this.index.toolAt(place));
      const share = Object.values(boosts).reduce((sum, boost) => sum + boost, 0);
      this.#add(place, share * (this.#scores[place] ?? 0), { boosts });
    }
  }

  /** Fuses by score: similarities are stretched over the range of the words' scores, then weighed against them. */
  #fuse({ similarities, weight }: EmbeddingScores): void {
    this.#exclude(similarities);
    const { places } = highest(similarities, NEAREST);
    const [top = 0, floor = 0] = [places[0], places[NEAREST - 1]].map((place) => similarities[place ?? -1]);
    const scale = ((this.#topScore() || 1) * weight) / (1 - weight) / (top - floor || 1);
    for (const place of places) {
      const meaning = scale * ((similarities[place] ?? 0) - floor);
      this.#add(place, meaning, { meaning });
    }
  }

  #putNamedFirst(leaders: number[]): void {
    const { text } = this.query;
    const spelled = LIKE_A_NAME.test(text) ? this.index.lookup.find(text) : undefined;
    const wanted = squeezed(text);
    const isNamed = ({ name, remoteName, endpoint }: Tool) =>
      squeezed(remoteName) === wanted ||
      squeezed(name) === wanted ||
      (text[0] === '/' && endpoint?.endsWith(` ${text}`));
    const named = spelled
      ? [this.index.tools.indexOf(spelled)]
      : leaders.filter((at) => isNamed(this.index.toolAt(at)));
    if (named.length === 0) return;
    const exactName = this.#topScore() + 1;
    for (const place of named)
      if (this.passes?.(this.index.toolAt(place)) ?? true) this.#add(place, exactName, { exactName });
  }

  #topScore(): number {
    return this.#scores[this.best(1).places[0] ?? 0] ?? 0;
  }

  #add(place: number, points: number, why: ScoreBonuses): void {
    this.#scores[place] = (this.#scores[place] ?? 0) + points;
    this.#additions.set(place, { ...this.#additions.get(place), ...why });
  }
}
