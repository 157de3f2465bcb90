import { execFileSync } from 'node:child_process';
import http from 'node:http';
import { compare, table } from '../measure.js';
import { fromRoot, githubDocument, workspace } from '../workspaces.js';

export const title = 'Whole commands';

const COMMANDS = [
  ['--help'],
  ['mode'],
  ['search', 'create', 'an', 'issue'],
  ['detail', 'issues/create'],
  ['call', 'repos/get', 'owner=o', 'repo=r'],
  ['diff', '--base', 'HEAD'],
];

export async function run() {
  const server = http.createServer((_, response) => response.setHeader('content-type', 'application/json').end('{}'));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
  const add = ['add-api', githubDocument(), '--name', 'gh', '--base-url', `http://127.0.0.1:${server.address().port}`];
  const github = workspace();
  await github.run(...add);

  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd: github.dir });
  for (const command of ['init -q', 'add .', 'commit -qm Base']) git(...command.split(' '));
  await github.run('govern', 'repos/delete', '--confirm');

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
  const schema = fromRoot('node_modules/@octokit/graphql-schema/schema.graphql');
  const build = 'require(process.argv[1]).buildSchema(fs.readFileSync(process.argv[2], "utf8"), { assumeValid: true })';
  const graphql = await compare(
    () => workspace().run('add-graphql', schema),
    () => github.node('-e', build, fromRoot('node_modules/graphql'), schema),
    3,
  );
  rows.push(['`add-graphql`', graphql.ms, '`buildSchema` of the schema', graphql.baselineMs, graphql.ratio]);
  await github.run('config', 'set', 'sources.gh.baseUrl', 'http://127.0.0.1:9');
  const down = await compare(
    () => github.run('call', 'repos/get', 'owner=o', 'repo=r').catch(() => undefined),
    () => github.node('-e', '0'),
  );
  rows.push(['`call` to a server that is not running', down.ms, '`node -e 0`', down.baselineMs, down.ratio]);
  table(["On GitHub's API", 'ms', 'Baseline', 'Baseline ms', 'Ratio'], rows);
}
