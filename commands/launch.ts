// What bin/toolfold.js runs. Node's module loader and compiler would be most of a short command's time, so the commands
// that agents run in loops are also built as plain scripts, whose compiled code is kept from one run to the next.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { commandIndex } from '../src/repl/commands.ts';
import type { main } from './main.ts';
import { directOutput } from './support/direct-output.ts';
import QUICK from './support/quick.json' with { type: 'json' };

/** A hash of the scripts, given by the build. V8 itself checks only the length. */
declare const QUICK_HASH: string;

type MainModule = { main: typeof main };

function readCompiled(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

function saveCompiled(file: string, script: Script): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // Asked first, or a read-only install would compile on every run what it cannot keep.
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
    fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // An install that cannot be written to still works, only slower.
  }
}

/** Many modules import these, few runs use them, and each takes milliseconds to load. */
const SELDOM_USED = /^(?:node:)?(?:crypto|child_process)$/;

const lazily = (load: NodeJS.Require) => (name: string) =>
  SELDOM_USED.test(name) ? Object.create(new Proxy({}, { get: (_, key) => load(name)[key] })) : load(name);

/** Each command keeps its own compiled code, saved as it exits, when all that it needs has been compiled. */
function loadQuick(name: string, command: string, isTypicalRun: boolean): MainModule {
  const filename = path.join(__dirname, 'quick', `${name}.js`);
  const file = path.join(__dirname, 'compiled', `${command}-${QUICK_HASH}-${process.version}-${process.arch}`);
  const cachedData = readCompiled(file);
  const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
  if (isTypicalRun && (!cachedData || script.cachedDataRejected))
    process.once('exit', (code) => code === 0 && saveCompiled(file, script));

  const module = { exports: {} as MainModule };
  const url = `${pathToFileURL(filename)}#${QUICK_HASH}`;
  script.runInThisContext()(module, lazily(createRequire(filename)), url, (specifier: string) => import(specifier));
  return module.exports;
}

/** For commands that only print, and run no code but ours. */
function withDirectOutput(host: NodeJS.Process): NodeJS.Process {
  const [stdout, stderr] = [directOutput(1, () => host.stdout), directOutput(2, () => host.stderr)];
  return Object.create(host, { stdout: { value: stdout }, stderr: { value: stderr } });
}

const commandOf = (argv: string[]) => argv[commandIndex(argv)] ?? argv.join(' ');

/** The name of the quick script that runs a command line, if one does. */
export const scriptOf = (argv: string[]): string | undefined =>
  Object.entries(QUICK).find(([, commands]) => commands.includes(commandOf(argv)))?.[0];

/** Loads the code that runs a command line. Tests call it too, so they run the same scripts as a user. */
export async function loadMain(argv: string[], isTypicalRun: boolean): Promise<MainModule> {
  const script = scriptOf(argv);
  return script
    ? loadQuick(script, commandOf(argv), isTypicalRun)
    : import(pathToFileURL(path.join(__dirname, 'cli.js')).href);
}

export async function launch(host: NodeJS.Process): Promise<void> {
  const argv = host.argv.slice(2);
  const entry = await loadMain(argv, !argv.includes('--help', 1));
  host.exitCode = await entry.main(argv, scriptOf(argv) === 'look' ? withDirectOutput(host) : host);
}
