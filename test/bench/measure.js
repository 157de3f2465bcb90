// Timing, counting, and printing the figures.
import { encode } from 'gpt-tokenizer/encoding/o200k_base';

export const tokensOf = (text) => encode(text, { disallowedSpecial: new Set() }).length;

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values) => percentile(values, 0.5);

export async function elapsedMs(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The milliseconds of each of `count` runs, one after another. */
export async function timings(count, work) {
  const times = [];
  for (let run = 0; run < count; run++) times.push(await elapsedMs(() => work(run)));
  return times;
}

/** The milliseconds of each job's runs. The jobs take turns, so that all meet the same load. */
export async function timingsInTurns(jobs, { warmUp, turns }) {
  const times = jobs.map(() => []);
  for (let turn = 0; turn < warmUp + turns; turn++)
    for (const [at, job] of jobs.entries()) times[at].push(await elapsedMs(job));
  return times.map((each) => each.slice(warmUp));
}

/** Median times of two jobs, after one turn that warms up. */
export async function compare(work, baseline, turns = 11) {
  const [times, baselines] = await timingsInTurns([work, baseline], { warmUp: 1, turns });
  return {
    ms: median(times),
    baselineMs: median(baselines),
    ratio: median(times.map((ms, at) => ms / baselines[at])),
  };
}

const format = (cell) =>
  typeof cell === 'number'
    ? cell.toLocaleString('en-US', { maximumFractionDigits: cell < 1 ? 2 : cell < 100 ? 1 : 0 })
    : (cell ?? '');

/** Prints a Markdown table. Columns of numbers are rounded and set to the right. */
export function table(heads, rows) {
  const rule = heads.map((_, column) => (rows.some((row) => typeof row[column] === 'number') ? '---:' : '---'));
  const lines = [heads, rule, ...rows.map((row) => heads.map((_, column) => format(row[column])))];
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}
