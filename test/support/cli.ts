import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { startInProcess } from './in-process.ts';

export const fromRoot = (...parts) => path.join(fileURLToPath(new URL('../..', import.meta.url)), ...parts);
export const BIN = fromRoot('bin/toolfold.js');

/** A folder that is removed when the test ends. Its name has a space and an accent, as people's folders do. */
export function tempDir() {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'toolfold é ')));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

const UNINHERITED = /^(https?_proxy|all_proxy|no_proxy|force_color|node_extra_ca_certs|toolfold_.*)$/i;
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNINHERITED.test(name)));

/** Node reads these once, as it starts. */
const READ_AT_START = /^(NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)|TZ|LC_ALL|TMPDIR)$/;
const needsProcess = (env) =>
  Object.keys(env).some((name) => READ_AT_START.test(name) && env[name] !== process.env[name]);

function startProcess(args, settings) {
  const child = spawn(process.execPath, [BIN, ...args], settings);
  // A command need not read its input.
  child.stdin.on('error', () => undefined);
  const exited = new Promise((resolve) => child.once('close', (code, signal) => resolve(code ?? signal)));
  return Object.assign(child, { exited });
}

const startCheaply = (args, settings) =>
  needsProcess(settings.env) ? startProcess(args, settings) : startInProcess(BIN, args, settings);

/** The ways to run a command, each of which starts it with `launch`. */
function commandsIn(dir, env, launch) {
  /** `options` can hold `input` for stdin, more `env` and another `cwd`. */
  async function runWith(options, ...args) {
    const command = launch(args.map(String), { cwd: options.cwd ?? dir, env: { ...env, ...options.env } });
    command.stdin.end(options.input);
    const [code, stdout, stderr] = await Promise.all([command.exited, buffer(command.stdout), buffer(command.stderr)]);
    return { code, stdout: String(stdout), stderr: String(stderr) };
  }
  const run = (...args) => runWith({}, ...args);

  /** Stdout of a command that must succeed. */
  async function text(...args) {
    const { code, stdout, stderr } = await run(...args);
    if (code !== 0) throw new Error(`toolfold ${args.join(' ')} exited ${code}:\n${stderr}${stdout}`);
    return stdout;
  }
  const json = async (command, ...args) => JSON.parse(await text(command, '--json', ...args));

  /** The exit code and the JSON of a command that may fail. */
  async function outcome(command, ...args) {
    const { code, stdout } = await run(command, '--json', ...args);
    return { code, ...JSON.parse(stdout) };
  }

  /** A command that keeps running. It is stopped when the test ends. */
  function start(...args) {
    const command = launch(args.map(String), { cwd: dir, env });
    onTestFinished(async () => {
      command.kill();
      await command.exited;
    });
    return command;
  }

  return { run, runWith, text, json, outcome, start };
}

/**
 * Drives the built command in a folder of its own. Commands run in this process, which is many times quicker. `spawned`
 * has the same functions with a real process each, for what only a process shows: signals, pipes, locks, start-up, and
 * a user's module that keeps state, logs or reads `process`.
 */
export function workspace(extraEnv = {}, dir = tempDir()) {
  const env = { ...inherited, TOOLFOLD_WORKSPACE: dir, NO_COLOR: '1', TOOLFOLD_NO_DAEMON: '1', ...extraEnv };

  function write(name, content) {
    const file = path.join(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return file;
  }
  const read = (name) => fs.readFileSync(path.join(dir, name), 'utf8');
  const config = () => JSON.parse(read('toolfold.json'));

  /** Lets `change` alter toolfold.json, as a person with an editor would. */
  function edit(change) {
    const draft = config();
    change(draft);
    write('toolfold.json', draft);
  }

  /** Every file's text by its path. */
  const files = () =>
    Object.fromEntries(
      fs
        .readdirSync(dir, { recursive: true })
        .filter((name) => fs.statSync(path.join(dir, name)).isFile())
        .map((name) => [name.replaceAll(path.sep, '/'), read(name)]),
    );

  const folder = { dir, env, write, read, config, edit, files };
  const spawned = { ...folder, ...commandsIn(dir, env, startProcess) };
  return { ...folder, ...commandsIn(dir, env, startCheaply), spawned };
}

/** Gives each test its own copy of the workspace that `make` made for the first. A cache holds only where it was written. */
export function madeOnce(make) {
  let files;
  return async (env) => {
    files ??= Object.entries((await make()).files()).filter(([name]) => !name.startsWith('.toolfold/cache/'));
    const copy = workspace(env);
    for (const [name, text] of files) copy.write(name, text);
    return copy;
  };
}
