import http from 'node:http';
import { pathToFileURL } from 'node:url';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { compare, elapsedMs, median, table, timings } from '../measure.js';
import { fromRoot, githubDocument, workspace } from '../workspaces.js';

export const title = 'Scripts';

const { openGateway } = await import(pathToFileURL(fromRoot('dist/index.js')));
const repo = { owner: 'o', repo: 'r' };
const REPO = "const repo = { owner: 'o', repo: 'r' };";
const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1);
const issue = (number) => ({
  number,
  title: `Issue ${number}`,
  body: 'The steps to see it, and what was expected. '.repeat(6),
  assignee: number % 3 === 0 ? null : { login: `user${number % 4}` },
  comments: number % 7,
  updated_at: `2025-0${1 + (number % 9)}-01T00:00:00Z`,
});
const isStale = ({ assignee, updated_at }) => !assignee && updated_at < '2025-06';
const list = (select) => ['gh_issues_list-for-repo', repo, select];

/** Each task as the turns that an ideal model would take, with `select` and all independent calls at once, and as a script. */
const TASKS = {
  'Read one issue': {
    turns: [[['gh_issues_get', { ...repo, issue_number: 3 }]]],
    script: `${REPO} return tools.gh_issues_get({ ...repo, issue_number: 3 });`,
  },
  'Count the issues with no assignee': {
    turns: [[list('length([?!assignee])')]],
    script: `${REPO} return (await tools['gh_issues_list-for-repo'](repo)).filter((each) => !each.assignee).length;`,
  },
  'Close the stale issues with no assignee': {
    turns: [
      [list('[?!assignee].[number, updated_at]')],
      numbers(60)
        .map(issue)
        .filter(isStale)
        .map(({ number }) => [
          'gh_issues_update',
          { ...repo, issue_number: number, body: { state: 'closed' } },
          'number',
        ]),
    ],
    script: `${REPO} const stale = (await tools['gh_issues_list-for-repo'](repo)).filter((each) => !each.assignee && each.updated_at < '2025-06');
      await Promise.all(stale.map(({ number }) => tools.gh_issues_update({ ...repo, issue_number: number, body: { state: 'closed' } }))); return stale.length;`,
  },
  'Add up the comments of 20 given issues': {
    turns: [numbers(20).map((issue_number) => ['gh_issues_get', { ...repo, issue_number }, 'comments'])],
    script: `${REPO} let sum = 0; for (let n = 1; n <= 20; n++) sum += (await tools.gh_issues_get({ ...repo, issue_number: n })).comments; return sum;`,
  },
  'Copy the most discussed issue': {
    turns: [
      [list('max_by(@, &comments).[title, body]')],
      [['gh_issues_create', { ...repo, body: { title: issue(6).title, body: issue(6).body } }, 'number']],
    ],
    script: `${REPO} const [{ title, body }] = (await tools['gh_issues_list-for-repo'](repo)).sort((a, b) => b.comments - a.comments);
      return (await tools.gh_issues_create({ ...repo, body: { title, body } })).number;`,
  },
};

export async function run() {
  const server = http.createServer(({ url, method }, response) => {
    const number = /\d+$/.exec(url)?.[0];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(number || method === 'POST' ? issue(Number(number ?? 61)) : numbers(60).map(issue)));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
  const w = workspace();
  await w.run('add-api', githubDocument(), '--name', 'gh', '--base-url', `http://127.0.0.1:${server.address().port}`);
  await w.run('config', 'set', 'scripts', 'true');
  const gateway = await openGateway({ workspace: w.dir });
  async function tokensOf(name, args) {
    const { text, isError } = await gateway.reply({ name, arguments: args });
    if (isError) throw new Error(text);
    return countTokens(JSON.stringify(args)) + countTokens(text);
  }
  const script = (code) => gateway.reply({ name: 'run_script', arguments: { code } });

  const coldMs = await elapsedMs(() => script('return 1'));
  const warmMs = median(await timings(100, () => script('return 1')));
  const args = { ...repo, issue_number: 1 };
  const { ms: scriptedMs, baselineMs: directMs } = await compare(
    () => script(`for (let n = 0; n < 300; n++) await tools.gh_issues_get(${JSON.stringify(args)});`),
    () => timings(300, () => gateway.call('gh_issues_get', args)),
    21,
  );
  table(
    ['First start, ms', 'Warm start, ms', 'Added to a call, ms'],
    [[coldMs, warmMs, (scriptedMs - directMs) / 300]],
  );

  const rows = [];
  for (const [task, { turns, script: code }] of Object.entries(TASKS)) {
    let tokens = 0;
    for (const [api_name, api_args, select] of turns.flat())
      tokens += await tokensOf('call_api', { api_name, api_args, select });
    rows.push([
      task,
      turns.flat().length,
      turns.length,
      tokens,
      1,
      await tokensOf('run_script', { code: code.replace(/\s+/g, ' ') }),
    ]);
  }
  table(['Task', 'Calls', 'Turns', 'Tokens', 'Turns, script', 'Tokens, script'], rows);
  await gateway.close();
}
