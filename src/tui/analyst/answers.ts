import { asToolfoldError, type ErrorReport } from '../../core/errors.ts';
import type { Analyst, Configs } from './analyst.ts';
import type { InputOf, Job, ResultOf } from './jobs.ts';

/** The inputs of the jobs whose results the screen needs now. */
export type WantedJobs = { [J in Job]?: InputOf<J> };

/** The newest result of a job. It stays on the screen, stale, while the next is worked out. */
export interface JobResult<J extends Job> {
  result?: ResultOf<J>;
  error?: ErrorReport;
  isStale?: boolean;
}

export type Answers = { [J in Job]?: JobResult<J> };

interface JobRequest {
  input: unknown;
  configs: Configs;
}

const isSame = (a: JobRequest | undefined, b: JobRequest | undefined) =>
  a?.input === b?.input && a?.configs === b?.configs;

/** Keeps the answers in step with what is wanted. A job runs once at a time, so a held key builds no backlog. */
export class Asker {
  answers: Answers = {};
  readonly #wanted = new Map<Job, JobRequest>();
  readonly #running = new Set<Job>();

  constructor(
    private readonly analyst: Analyst,
    private readonly onAnswer: () => void,
  ) {}

  want(wanted: WantedJobs, configs: Configs): void {
    for (const [job, input] of Object.entries(wanted) as [Job, unknown][]) {
      if (isSame(this.#wanted.get(job), { input, configs })) continue;
      this.#wanted.set(job, { input, configs });
      this.answers = { ...this.answers, [job]: { ...this.answers[job], isStale: true } };
      if (!this.#running.has(job)) void this.#ask(job);
    }
  }

  async #ask(job: Job): Promise<void> {
    this.#running.add(job);
    for (let question = this.#wanted.get(job); question; ) {
      const answer = await this.analyst.run(job, question.input as InputOf<Job>, question.configs).then(
        (result) => ({ result }),
        (error: unknown) => ({ error: asToolfoldError(error).toJSON() }),
      );
      const newest = this.#wanted.get(job);
      question = newest === question ? undefined : newest;
      this.answers = { ...this.answers, [job]: { ...answer, isStale: question !== undefined } };
      if (!question) this.#running.delete(job);
      this.onAnswer();
    }
  }
}
