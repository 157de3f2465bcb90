import type { Tool } from '../catalog/tool.ts';
import { type Boosts, booster } from './boosts.ts';
import type { CatalogIndex } from './catalog-index.ts';
import type { Query } from './query.ts';

/** How many of the best get a closer look. Boosts only add, so the order past these holds on every page. */
const CLOSER_LOOK = 60;

/** Each visible tool's BM25F score, by its place. With `allWords`, a tool that lacks a word scores 0. */
export function scoreWords(index: CatalogIndex, { words }: Query, allWords = false): Float32Array {
  const size = index.tools.length;
  const [scores, best, held] = [new Float32Array(size), new Float32Array(size), new Uint16Array(size)];
  for (const { readings } of words) {
    best.fill(0);
    for (const { term, weight } of readings) {
      index.each(term, (place, strength) => {
        const earlier = best[place] ?? 0;
        if (weight * strength <= earlier) return;
        if (earlier === 0) held[place] = (held[place] ?? 0) + 1;
        best[place] = weight * strength;
        scores[place] = (scores[place] ?? 0) + weight * strength - earlier;
      });
    }
  }
  return allWords ? scores.map((score, place) => (held[place] === words.length ? score : 0)) : scores;
}

/** The places of the `count` highest scores above 0, and how many there are in all. Ties keep the catalog's order. */
export function highest(scores: Float32Array, count: number): { places: number[]; total: number } {
  const byScore = (a: number, b: number) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b;
  let places: number[] = [];
  let [floor, total] = [0, 0];
  for (let place = 0; place < scores.length; place++) {
    const score = scores[place] ?? 0;
    if (score > 0) total++;
    if (score <= floor || places.push(place) < count * 2) continue;
    places = places.sort(byScore).slice(0, count);
    floor = scores[places[count - 1] ?? 0] ?? 0;
  }
  return { places: places.sort(byScore).slice(0, count), total };
}

/** Raises the best scores by their boosts, and gives those. */
export function boostBest(index: CatalogIndex, query: Query, scores: Float32Array): Map<Tool, Boosts> {
  const boostsOf = booster(index, query);
  const applied = new Map<Tool, Boosts>();
  for (const place of highest(scores, CLOSER_LOOK).places) {
    const tool = index.tools[place] as Tool;
    const boosts = boostsOf(tool);
    scores[place] = (scores[place] ?? 0) * Object.values(boosts).reduce((sum, boost) => sum + boost, 1);
    applied.set(tool, boosts);
  }
  return applied;
}
