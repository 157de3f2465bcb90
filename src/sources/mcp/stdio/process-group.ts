import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import spawnAnywhere from 'cross-spawn';
import type { ServerCommand } from './launch.ts';

const IS_WINDOWS = process.platform === 'win32';
/** How long a server has to leave by itself once its input ends, and then once it is told to. */
const END_OF_INPUT_MS = 300;
const TERMINATE_MS = 1500;

/** Waits for the end of its input, which comes however toolfold dies, and then ends the group. */
const WATCHDOG = 'read _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"';

/** A child and all that it starts, such as the real server behind `npx`. They end together. */
export class ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  readonly #exited: Promise<unknown>;
  /** Settles once nothing holds the child's pipes. */
  readonly #closed: Promise<unknown>;
  readonly #watchdog;
  #ended: Promise<void> | undefined;

  constructor({ command, args, cwd, env }: ServerCommand) {
    const options = { cwd, env, detached: !IS_WINDOWS, windowsHide: true };
    const child = spawnAnywhere(command, args, options) as ChildProcessWithoutNullStreams;
    this.child = child;
    this.#exited = new Promise((resolve) => child.once('exit', resolve));
    this.#closed = new Promise((resolve) => child.once('close', resolve));
    if (IS_WINDOWS || child.pid === undefined) return;
    this.#watchdog = spawn('/bin/sh', ['-c', WATCHDOG, String(child.pid)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', () => undefined);
  }

  end(): Promise<void> {
    this.#ended ??= this.#end();
    return this.#ended;
  }

  async #end(): Promise<void> {
    const { pid, stdin, stdout, stderr } = this.child;
    if (pid === undefined) return;
    // Windows finds a tree by its root, so the root must not leave first.
    if (IS_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else {
      stdin.end();
      await within(END_OF_INPUT_MS, this.#exited);
      signalGroup(pid, 'SIGTERM');
      await within(TERMINATE_MS, this.#closed);
      signalGroup(pid, 'SIGKILL');
    }
    await within(TERMINATE_MS, this.#exited);
    this.#watchdog?.kill('SIGKILL');
    // A process that left the group can still hold the pipes, and they would keep toolfold alive.
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
  }
}

const within = (ms: number, event: Promise<unknown>) => Promise.race([event, sleep(ms, undefined, { ref: false })]);

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // The group is empty already.
  }
}
