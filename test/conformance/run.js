// Runs the official MCP conformance suite against `serve --http`. It needs Node 22 or later: this one, or the one that
// is named as an argument. The suite is installed outside the project.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { BIN, fromRoot, installed, tempDir, workspace } from '../bench/workspaces.js';
import { EXCUSED } from './excused.js';

/** Only the second knows revision 2026-07-28. */
const RUNS = [
  { suite: '0.1.16', revision: '2025-11-25' },
  { suite: '0.2.0-alpha.12', revision: '2025-11-25' },
  { suite: '0.2.0-alpha.12', revision: '2026-07-28' },
];

const node = process.argv[2] ?? process.execPath;
const isExcused = (name) => EXCUSED.some((pattern) => pattern.test(name));

/** Each scenario's name and its checks. */
function runSuite({ suite, revision }, url) {
  const folder = installed(`@modelcontextprotocol/conformance@${suite}`);
  const program = path.join(folder, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
  const results = tempDir();
  const args = ['server', '--url', `${url}/mcp`, '--suite', 'all', '--spec-version', revision, '-o', results];
  const { stderr } = spawnSync(node, [program, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  const names = fs.readdirSync(results);
  if (names.length === 0) throw new Error(`The suite did not run. It needs Node 22 or later.\n${stderr}`);
  return names.map((name) => [
    /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(name)[1],
    JSON.parse(fs.readFileSync(path.join(results, name, 'checks.json'), 'utf8')),
  ]);
}

const w = workspace();
await w.run(
  'add-mcp',
  'upstream',
  '--sampling',
  '--prefix',
  '',
  '--',
  process.execPath,
  fromRoot('test/conformance/fixtures/upstream.js'),
);
await w.run('mode', 'full');
const server = spawn(process.execPath, [BIN, 'serve', '--http', '0', '--json'], {
  env: w.env,
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  const { url } = JSON.parse(await once(server.stdout, 'data'));
  for (const run of RUNS) {
    const scenarios = runSuite(run, url).filter(([name]) => !isExcused(name));
    const checks = scenarios
      .flatMap(([name, all]) => all.map((check) => ({ ...check, name })))
      .filter(({ id }) => !isExcused(id));
    const having = (status) => checks.filter((check) => check.status === status);
    console.log(
      `Suite ${run.suite}, revision ${run.revision}: ${scenarios.length} scenarios, ${having('SUCCESS').length} checks passed, ${having('FAILURE').length} failed.`,
    );
    for (const { status, name, id, errorMessage } of [...having('FAILURE'), ...having('WARNING')])
      console.log(`  ${status} ${name}, ${id}: ${errorMessage}`);
    if (having('FAILURE').length > 0) process.exitCode = 1;
  }
} finally {
  server.kill();
  await once(server, 'close');
}
