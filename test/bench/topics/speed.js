import http from 'node:http';
import { compare, table } from '../measure.js';
import { githubDocument, workspace } from '../workspaces.js';

export const title = 'Whole commands';

const COMMANDS = [
  ['--help'],
  ['mode'],
  ['search', 'create', 'an', 'issue'],
  ['detail', 'issues/create'],
  ['call', 'repos/get', 'owner=o', 'repo=r'],
];

export async function run() {
  const server = http.createServer((_, response) => response.setHeader('content-type', 'application/json').end('{}'));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
  const add = ['add-api', githubDocument(), '--name', 'gh', '--base-url', `http://127.0.0.1:${server.address().port}`];
  const github = workspace();
  await github.run(...add);

  const rows = [];
  for (const args of COMMANDS) {
    const { ms, baselineMs, ratio } = await compare(
      () => github.run(...args),
      () => github.node('-e', '0'),
    );
    rows.push([`\`${args.join(' ')}\``, ms, '`node -e 0`', baselineMs, ratio]);
  }
  const { ms, baselineMs, ratio } = await compare(
    () => workspace().run(...add),
    () => github.node('-e', 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))', githubDocument()),
    3,
  );
  rows.push(['`add-api`', ms, '`JSON.parse` of the document', baselineMs, ratio]);
  table(["On GitHub's API", 'ms', 'Baseline', 'Baseline ms', 'Ratio'], rows);
}
