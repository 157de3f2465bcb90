import { setTimeout as sleep } from 'node:timers/promises';
import type { InputRequest, InputResponse, Progress } from '../../core/output.ts';
import type { Invocation } from '../source.ts';

/** How long a question waits for the other calls to end, and how often it looks. */
const AMBIGUITY_MS = 2000;
const LOOK_EVERY_MS = 10;

/** Leads a server's progress reports and questions to the call that they belong to. */
export class CallsInFlight {
  readonly #calls = new Map<number, Invocation>();
  readonly #asking = new Set<number>();
  #lastToken = 0;

  /** `work` is given the token that the server's progress reports will carry. */
  async track<T>(invocation: Invocation, work: (progressToken: number) => Promise<T>): Promise<T> {
    const token = ++this.#lastToken;
    this.#calls.set(token, invocation);
    try {
      return await work(token);
    } finally {
      this.#calls.delete(token);
    }
  }

  report({ progressToken, progress, total, message }: Progress & { progressToken: string | number }): void {
    this.#calls.get(Number(progressToken))?.onProgress({ progress, total, message });
  }

  /**
   * Before revision 2026-07-28 a question does not name its call. Calls can come from different people, so it is put
   * only when one call is left that could have caused it.
   */
  async ask(request: InputRequest): Promise<InputResponse> {
    const all = [...this.#calls.keys()];
    let suspects = all.length > 1 ? all.filter((token) => !this.#asking.has(token)) : all;
    for (let waited = 0; suspects.length > 1 && waited < AMBIGUITY_MS; waited += LOOK_EVERY_MS) {
      await sleep(LOOK_EVERY_MS);
      suspects = suspects.filter((token) => this.#calls.has(token));
    }
    const [token, other] = suspects;
    if (token === undefined || other !== undefined) return { action: 'cancel' };
    this.#asking.add(token);
    try {
      return (await this.#calls.get(token)?.onInput?.(request)) ?? { action: 'cancel' };
    } finally {
      this.#asking.delete(token);
    }
  }
}
