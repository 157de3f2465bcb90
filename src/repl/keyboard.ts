import { PassThrough } from 'node:stream';
import type { ReadStream } from 'node:tty';

const CTRL_C = '\x03';
const CTRL_D = '\x04';
const FIRST_LINE = /^[^\r\n]*(?:\r\n?|\n)?/;

/** Shares one terminal between the prompt and the line that runs. What is typed ahead waits for the next prompt. */
export class Keyboard {
  /** What the prompt reads. */
  readonly prompt: PassThrough;
  #waiting = '';
  #isPrompting = false;
  #running: { stdin: PassThrough; interruption: AbortController } | undefined;

  constructor(private readonly terminal: ReadStream) {
    // Readline leaves raw mode to suspend the process on Ctrl-Z, and when it closes.
    this.prompt = Object.assign(new PassThrough(), { setRawMode: (isRaw: boolean) => terminal.setRawMode(isRaw) });
    terminal.setEncoding('utf8').on('data', this.#receive).once('end', this.#end).once('error', this.#end);
  }

  /** Gives keys to the prompt, up to the end of one line. */
  listen(): void {
    this.#isPrompting = true;
    this.#feed();
  }

  /** Runs a line. Ctrl-C interrupts that line alone, and it gets keys only while it reads them. */
  async lend<T>(work: (stdin: PassThrough, signal: AbortSignal) => Promise<T>): Promise<T> {
    const [stdin, interruption] = [Object.assign(new PassThrough(), { isTTY: true }), new AbortController()];
    this.#isPrompting = false;
    this.#running = { stdin, interruption };
    try {
      return await work(stdin, interruption.signal);
    } finally {
      this.#running = undefined;
    }
  }

  close(): void {
    this.terminal.off('data', this.#receive).pause();
  }

  readonly #end = () => this.prompt.end();

  readonly #receive = (keys: string): void => {
    const running = this.#running;
    if (running && keys.includes(CTRL_C)) {
      this.#waiting = '';
      running.interruption.abort();
    } else if (running?.stdin.writable && isBeingRead(running.stdin)) {
      if (keys === CTRL_D) running.stdin.end();
      else running.stdin.write(keys);
    } else {
      this.#waiting += keys;
      this.#feed();
    }
  };

  #feed(): void {
    while (this.#isPrompting && this.#waiting !== '') {
      const line = FIRST_LINE.exec(this.#waiting)?.[0] ?? '';
      this.#waiting = this.#waiting.slice(line.length);
      this.#isPrompting = !/[\r\n]$/.test(line);
      this.prompt.write(line);
    }
  }
}

const isBeingRead = (stream: PassThrough) => stream.readableFlowing === true || stream.listenerCount('readable') > 0;
