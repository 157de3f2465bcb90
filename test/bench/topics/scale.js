import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { generatedApi, resourceName } from '../generated.js';
import { compare, elapsedMs, median, percentile, table, timings } from '../measure.js';
import { openScoped, toolfold } from '../retrieval.js';
import { BIN, workspace } from '../workspaces.js';

export const title = 'Scale';

const SIZES = [5000, 20_000, 50_000];
const VERBS = ['create a', 'remove', 'list', 'fetch the', 'edit'];
const REPORT_MEMORY =
  "import fs from 'node:fs'; process.on('exit', () => fs.writeFileSync('peak', `${process.resourceUsage().maxRSS}`));";

async function figuresAt(size) {
  const { dir, node, run, write } = workspace();
  const document = write('api.json', generatedApi(size));
  const reporter = pathToFileURL(write('memory.mjs', REPORT_MEMORY)).href;
  const addMs = await elapsedMs(() => node('--import', reporter, BIN, 'add-api', document, '--name', 'big'));
  const firstMs = await elapsedMs(() => run('search', 'order'));
  const ratioOf = async (...args) =>
    (
      await compare(
        () => run(...args),
        () => node('-e', '0'),
        7,
      )
    ).ratio;

  const scoped = await openScoped(dir);
  const queryFor = (turn) => `${VERBS[turn % VERBS.length]} ${resourceName((turn * 37) % (size / 5))}`;
  const searches = await timings(300, (turn) => toolfold.search(scoped, queryFor(turn)));
  const keys = await timings(300, (turn) =>
    toolfold.search(scoped, queryFor(turn).slice(0, 1 + (turn % 24)), { typing: true }),
  );
  return {
    '`add-api`, ms': addMs,
    '`add-api`, peak MB': Number(fs.readFileSync(`${dir}/peak`, 'utf8')) / 1024,
    'First `search`, which builds the index, ms': firstMs,
    '`search`, × `node -e 0`': await ratioOf('search', queryFor(1)),
    '`detail` of the last tool, × `node -e 0`': await ratioOf('detail', scoped.catalog.tools.at(-1).name),
    'Search in a running process, median ms': median(searches),
    'The same, 95th percentile': percentile(searches, 0.95),
    'A key while typing, 95th percentile ms': percentile(keys, 0.95),
  };
}

export async function run() {
  const columns = [];
  for (const size of SIZES) columns.push(await figuresAt(size));
  table(
    ['Tools', ...SIZES.map((size) => size.toLocaleString('en-US'))],
    Object.keys(columns[0]).map((figure) => [figure, ...columns.map((column) => column[figure])]),
  );
}
