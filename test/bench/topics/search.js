import { everyKeyword, plainBm25 } from '../baselines.js';
import { table } from '../measure.js';
import {
  apiSets,
  openScoped,
  publicSets,
  quality,
  searchIn,
  sevenApiQueries,
  sevenApis,
  workspaceOf,
} from '../retrieval.js';

export const title = 'Search quality';

async function measure(set) {
  const scoped = await openScoped((await workspaceOf(set)).dir);
  const queries = set.queries();
  return {
    size: [scoped.catalog.tools.length, queries.length],
    substring: await quality(queries, everyKeyword(scoped.catalog)),
    bm25: await quality(queries, plainBm25(scoped.catalog)),
    ours: await quality(queries, searchIn(scoped)),
    scoped,
  };
}

export async function run() {
  const apis = [];
  for (const set of apiSets()) {
    const { size, substring, bm25, ours } = await measure(set);
    apis.push([
      set.name,
      set.isTuned ? 'yes' : 'half',
      ...size,
      substring.inFive,
      bm25.inFive,
      ours.inFive,
      ours.first,
    ]);
  }
  table(
    ['API', 'Tuned on', 'Tools', 'Queries', 'Substring, in 5', 'BM25, in 5', 'toolfold, in 5', 'toolfold, first'],
    apis,
  );

  const seven = [];
  const together = await openScoped((await sevenApis()).dir);
  for (const [name, queries] of Object.entries(sevenApiQueries())) {
    const [bm25, ours] = [
      await quality(queries, plainBm25(together.catalog)),
      await quality(queries, searchIn(together)),
    ];
    seven.push([name, queries.length, bm25.inFive, ours.inFive, ours.first]);
  }
  table(['Seven APIs in one catalog', 'Queries', 'BM25, in 5', 'toolfold, in 5', 'toolfold, first'], seven);

  const others = [];
  for (const set of publicSets()) {
    const { size, substring, bm25, ours, scoped } = await measure(set);
    const heldOut = await quality(
      set.queries().filter((_, at) => at % 2 === 1),
      searchIn(scoped),
    );
    others.push([set.name, ...size, substring.ndcg, bm25.ndcg, ours.ndcg, heldOut.ndcg]);
  }
  table(['nDCG@10', 'Tools', 'Queries', 'Substring', 'BM25', 'toolfold', 'toolfold, held-out half'], others);
}
