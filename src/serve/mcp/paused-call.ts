import type { JsonObject } from '../../core/json.ts';
import type { InputRequest, InputResponse } from '../../core/output.ts';
import { UNANSWERED } from './asking.ts';
import type { Line } from './call.ts';

export interface Question {
  request: InputRequest;
  isFirstStep: boolean;
  answer(response: InputResponse): void;
}

/** One of the requests that a call is spread over. */
export type Round = Omit<Line, 'ask'>;

/** A call that runs once, and stands still between the request that brings its question and the one that answers. */
export class PausedCall {
  readonly #stop = new AbortController();
  readonly #questions: Question[] = [];
  readonly #result: Promise<JsonObject>;
  #round: Round | undefined;
  #onQuestion: ((question: Question) => void) | undefined;

  constructor(run: (line: Line) => Promise<JsonObject>) {
    this.#result = run({
      signal: this.#stop.signal,
      onProgress: (progress) => this.#round?.onProgress(progress),
      ask: (request, isFirstStep = false) =>
        new Promise((answer) => {
          if (this.#stop.signal.aborted) return answer(UNANSWERED);
          const question = { request, isFirstStep, answer };
          this.#questions.push(question);
          this.#onQuestion?.(question);
        }),
    });
  }

  /** Goes on until the call ends, or has a question. That stays the next one until it is answered. */
  async proceed(round: Round): Promise<{ result: JsonObject } | { question: Question }> {
    const cancel = () => this.cancel();
    this.#round = round;
    round.signal.addEventListener('abort', cancel);
    if (round.signal.aborted) cancel();
    try {
      const asked = new Promise<Question>((resolve) => {
        this.#onQuestion = resolve;
        if (this.#questions[0]) resolve(this.#questions[0]);
      });
      return await Promise.race([
        this.#result.then((result) => ({ result })),
        asked.then((question) => ({ question })),
      ]);
    } finally {
      round.signal.removeEventListener('abort', cancel);
      this.#round = undefined;
    }
  }

  answerWith(answerTo: (request: InputRequest) => InputResponse | undefined): void {
    const response = this.#questions[0] && answerTo(this.#questions[0].request);
    if (response) this.#questions.shift()?.answer(response);
  }

  cancel(): void {
    this.#stop.abort();
    for (const { answer } of this.#questions.splice(0)) answer(UNANSWERED);
  }
}
