import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { BIN, fromRoot } from '../support/cli.ts';

const MARK = '\u241e';
const AUTHOR = { NAME: 'test', EMAIL: 'test@example.com' };

/** The `sh` and `console` blocks of a page, in order. In a `console` block each `$` line has its output below it. */
export const stepsOf = (text) =>
  [...text.matchAll(/^```(sh|console)\n(.*?)^```/gms)].flatMap(([, language, code]) =>
    language === 'sh'
      ? { command: code }
      : [...code.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, output]) => ({ command, output })),
  );

/** Runs the steps in one shell. Gives what each printed, as on a terminal of 100 columns. */
export async function outputsOf(steps, w) {
  const onTerminal = `node --require ${JSON.stringify(fromRoot('test/support/as-terminal.cjs'))} ${JSON.stringify(BIN)}`;
  const script = steps.flatMap(({ command, output }) => [
    `toolfold() { ${output === undefined || / > /.test(command) ? `node ${JSON.stringify(BIN)}` : onTerminal} "$@"; }`,
    // `; echo "exit $?"` shows a failure that is meant.
    `set ${command.includes('$?') ? '+' : '-'}e`,
    command,
    `echo ${MARK}`,
  ]);
  const git = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(AUTHOR).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  );
  const PATH = [path.dirname(process.execPath), w.env.PATH].join(path.delimiter);
  const env = {
    ...w.env,
    ...Object.fromEntries(git),
    PATH,
    HOME: w.dir,
    TERMINAL_SIZE: '{"columns": 100, "rows": 50}',
  };
  const running = promisify(execFile)('bash', ['-o', 'pipefail', '-c', script.join('\n')], { cwd: w.dir, env });
  running.child.stdin.end();
  // A status line is drawn and then erased.
  const { stdout } = await running;
  return stdout
    .replace(/[^\n]*.\[2K/g, '')
    .split(`${MARK}\n`)
    .slice(0, -1);
}

/** A line that is only … stands for any lines. */
export const patternOf = (output) =>
  new RegExp(`^${output.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/^…\n/gm, '(?:.*\\n)*')}$`);
