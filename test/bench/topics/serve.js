import { once } from 'node:events';
import { httpClient, refreshing, runLoad, savedList } from '../load.js';
import { compare, elapsedMs, median, percentile, table, timingsInTurns } from '../measure.js';
import { start, stdioClient } from '../stdio.js';
import { BIN, fromRoot, githubDocument, workspace } from '../workspaces.js';

export const title = 'Serving MCP';

const UPSTREAM = fromRoot('test/support/mcp/scripted.js');
const [WARM_UP, TIMED] = [500, 2000];
const LOAD = { clients: 50, calls: 20_000 };
/** Has the server say, when asked, how much memory is left in use after a collection. */
const PROBE = `data:text/javascript,process.on('message', () => { gc(); process.send(process.memoryUsage()); }).channel.unref()`;

const urlOf = async (child) => JSON.parse(await once(child.stdout, 'data')).url;

async function addedLatency(w) {
  const children = [[UPSTREAM], [BIN, 'serve'], [BIN, 'serve', '--http', '0', '--json']].map((args) =>
    start(w, [process.execPath, ...args]),
  );
  const [direct, stdio] = await Promise.all(children.slice(0, 2).map(stdioClient));
  const url = await urlOf(children[2]);
  const ways = [
    ['The upstream server alone', direct.call, 'echo'],
    ['Through `serve`', stdio.call, 's_echo'],
    ['Through `serve --http`, 2026-07-28', await httpClient(url, true), 's_echo'],
    ['Through `serve --http`, 2025-11-25', await httpClient(url, false), 's_echo'],
  ];
  const jobs = ways.map(([label, call, name]) => async () => {
    if ((await call(name, { message: 'hi' })) !== 'hi') throw new Error(`${label}: the call failed.`);
  });
  const times = await timingsInTurns(jobs, { warmUp: WARM_UP, turns: TIMED });
  await Promise.all(children.map((child) => child.stop()));
  const added = (at, share) => (at === 0 ? undefined : percentile(times[at], share) - percentile(times[0], share));
  table(
    ['A call of `echo`', 'Median ms', 'Added, median', 'Added, p95'],
    ways.map(([label], at) => [label, median(times[at]), added(at, 0.5), added(at, 0.95)]),
  );
}

async function firstList() {
  const w = workspace();
  await w.run('add-api', githubDocument(), '--name', 'gh');
  let child;
  async function list() {
    child = start(w, [process.execPath, BIN, 'serve']);
    const { tools } = await (await stdioClient(child)).request('tools/list');
    if (tools.length !== 3) throw new Error('The list is not the three proxy tools.');
    child.kill('SIGKILL');
  }
  const { ms, baselineMs, ratio } = await compare(list, () => w.node('-e', '0'));
  table(
    ['On stdio', 'ms', '`node -e 0` ms', 'Ratio'],
    [["From the start to the first `tools/list`, on GitHub's API", ms, baselineMs, ratio]],
  );
}

async function load(w) {
  const child = start(
    w,
    [process.execPath, '--expose-gc', '--import', PROBE, BIN, 'serve', '--http', '0', '--json'],
    'ipc',
  );
  const url = await urlOf(child);
  const samples = [];
  child.on('message', (usage) => samples.push(usage));
  const every = LOAD.calls / 5;
  const onCall = (number) => number % every === 0 && child.send('measure');
  let outcome;
  const ms = await elapsedMs(async () => {
    outcome = await runLoad(url, { ...LOAD, change: refreshing(w, url), onCall });
  });
  while (samples.length < 5) await once(child, 'message');
  await child.stop();
  table(
    ['Calls', 'Clients', 'Catalog changes', 'Lost', 'Calls a second'],
    [[LOAD.calls, LOAD.clients, outcome.changes, outcome.lost, LOAD.calls / (ms / 1000)]],
  );
  table(
    ['After calls', 'Heap in use, MB', 'Resident, MB'],
    samples.map(({ heapUsed, rss }, at) => [(at + 1) * every, heapUsed / 2 ** 20, rss / 2 ** 20]),
  );
}

export async function run() {
  const w = workspace();
  await w.run('add-mcp', 's', '--', process.execPath, UPSTREAM);
  await w.run('add-tools', w.write('d.json', savedList(0)), '--name', 'd');
  await w.run('mode', 'full');
  await addedLatency(w);
  await firstList();
  await load(w);
}
