// Throwaway workspaces, and the catalogs that fill them.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';

export const fromRoot = (...parts) => path.join(fileURLToPath(new URL('../..', import.meta.url)), ...parts);
export const BIN = fromRoot('bin/toolfold.js');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'toolfold-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
export const tempDir = () => fs.mkdtempSync(path.join(scratch, 'w'));

/** On Linux, `maxRSS` starts at that of the parent process, so the kernel's own figure is read. */
const REPORT_MEMORY = `const fs = require('node:fs');
  const peak = () => process.platform === 'linux' ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1] : process.resourceUsage().maxRSS;
  process.on('exit', () => fs.writeFileSync('peak', String(peak())));`;

/** Drives the built command in a folder of its own. `node` and `run` give stdout, and throw on a failure. */
export function workspace() {
  const dir = tempDir();
  // Extra certificates slow every start of Node, which would flatter a ratio.
  const env = { ...process.env, TOOLFOLD_WORKSPACE: dir, NO_COLOR: '1', NODE_EXTRA_CA_CERTS: undefined };
  const node = async (...args) =>
    (await promisify(execFile)(process.execPath, args, { cwd: dir, env, maxBuffer: 2 ** 29 })).stdout;
  const run = (...args) => node(BIN, ...args);
  const json = async (command, ...args) => JSON.parse(await run(command, '--json', ...args));
  function write(name, content) {
    fs.writeFileSync(path.join(dir, name), typeof content === 'string' ? content : JSON.stringify(content));
    return path.join(dir, name);
  }
  /** Runs a command, and gives the most memory that it held. */
  async function peakMb(...args) {
    await node('--require', write('memory.cjs', REPORT_MEMORY), BIN, ...args);
    return Number(fs.readFileSync(path.join(dir, 'peak'), 'utf8')) / 1024;
  }
  return { dir, env, node, run, json, write, peakMb };
}

/** The exports of the project's own TypeScript files, for measuring inside a process. */
export async function importSource(...files) {
  const outfile = path.join(tempDir(), 'source.mjs');
  await build({
    stdin: { contents: files.map((file) => `export * from './${file}';`).join('\n'), resolveDir: fromRoot() },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { __filename: 'import.meta.url' },
    banner: { js: "import{createRequire as r}from'node:module';const require=r(import.meta.url);" },
  });
  return import(pathToFileURL(outfile));
}

/** Installs packages that only a benchmark needs, once, outside the project. Gives their folder. */
export function installed(...packages) {
  const dir = path.join(os.tmpdir(), `toolfold-bench-${packages.join('+').replace(/[^\w.+-]/g, '_')}`);
  if (!fs.existsSync(dir)) {
    const partial = fs.mkdtempSync(`${dir}-`);
    const args = ['install', '--silent', '--ignore-scripts', '--no-audit', '--prefix', '.', ...packages];
    execFileSync('npm', args, { cwd: partial, shell: process.platform === 'win32' });
    fs.renameSync(partial, dir);
  }
  return dir;
}

/** The folder of the programs of a Python environment with these packages, which is made once. */
export const pythonBin = (...packages) =>
  execFileSync('bash', ['-c', 'source .ci/helpers && python_bin "$@"', 'bash', ...packages], {
    cwd: fromRoot(),
    encoding: 'utf8',
  }).trim();

/** GitHub's API document: 1,196 tools. */
export function githubDocument() {
  const dir = path.join(os.tmpdir(), 'toolfold-github-24');
  const member = 'package/generated/api.github.com.json';
  if (!fs.existsSync(path.join(dir, member))) {
    // The package unpacks to far more than this one file, so it is not installed.
    const cwd = fs.mkdtempSync(`${dir}-`);
    const options = { cwd, encoding: 'utf8', shell: process.platform === 'win32' };
    const tarball = execFileSync('npm', ['pack', '--silent', '@octokit/openapi@24.0.0'], options).trim();
    execFileSync('tar', ['xzf', tarball, member], { cwd });
    fs.rmSync(dir, { recursive: true, force: true });
    fs.renameSync(cwd, dir);
  }
  return path.join(dir, member);
}
