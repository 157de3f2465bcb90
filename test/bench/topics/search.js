import { everyKeyword, plainBm25 } from '../baselines.js';
import { table } from '../measure.js';
import { apiSets, openLens, publicSets, quality, searchIn, workspaceOf } from '../retrieval.js';

export const title = 'Search quality';

async function measure(set) {
  const lens = await openLens((await workspaceOf(set)).dir);
  const queries = set.queries();
  return {
    size: [lens.catalog.tools.length, queries.length],
    substring: await quality(queries, everyKeyword(lens.catalog)),
    bm25: await quality(queries, plainBm25(lens.catalog)),
    ours: await quality(queries, searchIn(lens)),
    lens,
  };
}

export async function run() {
  const apis = [];
  for (const set of apiSets()) {
    const { size, substring, bm25, ours } = await measure(set);
    apis.push([set.name, set.isTuned ? 'yes' : 'no', ...size, substring.inFive, bm25.inFive, ours.inFive, ours.first]);
  }
  table(
    ['API', 'Tuned on', 'Tools', 'Queries', 'Substring, in 5', 'BM25, in 5', 'toolfold, in 5', 'toolfold, first'],
    apis,
  );

  const others = [];
  for (const set of publicSets()) {
    const { size, substring, bm25, ours, lens } = await measure(set);
    const heldOut = await quality(
      set.queries().filter((_, at) => at % 2 === 1),
      searchIn(lens),
    );
    others.push([set.name, ...size, substring.ndcg, bm25.ndcg, ours.ndcg, heldOut.ndcg]);
  }
  table(['nDCG@10', 'Tools', 'Queries', 'Substring', 'BM25', 'toolfold', 'toolfold, held-out half'], others);
}
