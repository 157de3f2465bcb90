import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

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

/** Drives the built command in a folder of its own. */
export function workspace(extraEnv = {}, dir = tempDir()) {
  const env = { ...inherited, TOOLFOLD_WORKSPACE: dir, NO_COLOR: '1', ...extraEnv };

  /** `options` can hold `input` for stdin, more `env` and another `cwd`. */
  const runWith = (options, ...args) =>
    new Promise((resolve) => {
      const settings = { cwd: options.cwd ?? dir, env: { ...env, ...options.env }, maxBuffer: 2 ** 29 };
      execFile(process.execPath, [BIN, ...args], settings, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      ).stdin.end(options.input);
    });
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

  /** A command that keeps running. It is killed when the test ends. */
  function start(...args) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: dir, env });
    const exited = new Promise((resolve) => child.once('close', (code, signal) => resolve(code ?? signal)));
    onTestFinished(async () => {
      child.kill();
      await exited;
    });
    return Object.assign(child, { exited });
  }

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

  return { dir, env, run, runWith, text, json, outcome, start, write, read, config, edit, files };
}
