// Runs the built command on an emulated terminal, for the tests, the benchmark and the README's picture.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import xterm from '@xterm/headless';

const BIN = fileURLToPath(new URL('../../bin/toolfold.js', import.meta.url));
const AS_TERMINAL = fileURLToPath(new URL('as-terminal.cjs', import.meta.url));
const MAX_WAIT_MS = 60_000;

export const KEY = {
  enter: '\r',
  tab: '\t',
  esc: '\x1b',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  pageDown: '\x1b[6~',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlG: '\x07',
  ctrlR: '\x12',
  ctrlU: '\x15',
};

function startProcess(args, { cwd, env }, size, onRawMode) {
  const child = spawn(process.execPath, ['--require', AS_TERMINAL, BIN, ...args], {
    cwd,
    env: { ...env, TERMINAL_SIZE: JSON.stringify(size) },
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  });
  child.on('message', ({ isRaw }) => onRawMode(isRaw));
  child.stdin.on('error', () => undefined);
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
  return Object.assign(child, { exited, resize: (size) => child.send({ size }) });
}

export function openTerminal({ dir, env }, args, { columns = 80, rows = 24 } = {}, start = startProcess) {
  const emulator = new xterm.Terminal({ cols: columns, rows, convertEol: true, allowProposedApi: true });
  const onRawMode = (isRaw) => Object.assign(terminal, { isRaw });
  const child = start(args, { cwd: dir, env: { ...env, TERM: 'xterm' } }, { columns, rows }, onRawMode);
  // Reading the rows takes longer than the wait between two looks at a tall screen.
  let screen;
  const parsed = () => new Promise((resolve) => emulator.write('', resolve));

  const terminal = {
    emulator,
    child,
    /** All that the command has written. */
    written: '',
    isRaw: false,
    exited: child.exited.then((code) => parsed().then(() => code)),
    press: (...keys) => child.stdin.write(keys.join('')),

    lines() {
      const { active } = emulator.buffer;
      return Array.from({ length: emulator.rows }, (_, row) =>
        active.getLine(active.baseY + row).translateToString(true, 0, emulator.cols),
      );
    },
    screen: () => (screen ??= terminal.lines().join('\n')),

    /** Waits until the screen holds a text, matches a pattern or passes a test, and gives the screen. */
    async until(wanted) {
      const holds = (screen) =>
        typeof wanted === 'function'
          ? wanted(screen)
          : typeof wanted === 'string'
            ? screen.includes(wanted)
            : wanted.test(screen);
      for (const start = Date.now(); !holds(terminal.screen()); await setTimeout(10)) {
        if (Date.now() - start > MAX_WAIT_MS)
          throw new Error(`The screen never showed ${wanted}:\n${terminal.screen()}`);
      }
      return terminal.screen();
    },

    resize(size) {
      emulator.resize(size.columns, size.rows);
      child.resize(size);
    },

    close() {
      child.kill();
      return terminal.exited;
    },
  };

  for (const onChange of [emulator.onWriteParsed, emulator.onResize]) onChange(() => (screen = undefined));
  for (const stream of [child.stdout, child.stderr]) {
    let unshown = '';
    stream.setEncoding('utf8').on('data', (text) => {
      terminal.written += text;
      unshown += text;
      // A large frame comes in pieces. Like a real terminal, this shows it only when it is whole.
      if (unshown.lastIndexOf('\x1b[?2026h') > unshown.lastIndexOf('\x1b[?2026l')) return;
      emulator.write(unshown);
      unshown = '';
    });
  }
  return terminal;
}
