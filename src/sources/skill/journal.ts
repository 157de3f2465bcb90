import { asToolfoldError, ToolfoldError } from '../../core/errors.ts';

const MOST_NAMED = 20;

function listed(labels: readonly string[]): string {
  const more = labels.length - MOST_NAMED;
  return labels.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** What one run has done, so that a failure can say where it stopped and what it leaves behind. */
export class Journal {
  readonly #done: string[] = [];
  readonly #running = new Set<string>();
  readonly #failed: { label: string; error: ToolfoldError }[] = [];

  constructor(private readonly skill: string) {}

  get hasFailed(): boolean {
    return this.#failed.length > 0;
  }

  /** Records work that reaches a tool or a model. */
  async record<T>(label: string, work: () => Promise<T>): Promise<T> {
    this.#running.add(label);
    try {
      const result = await work();
      this.#done.push(label);
      return result;
    } finally {
      this.#running.delete(label);
    }
  }

  /** The innermost step hears of a failure first, and is the one named. */
  blame(label: string, thrown: unknown): ToolfoldError {
    const error = asToolfoldError(thrown);
    if (!this.#failed.some((failure) => failure.error === error)) this.#failed.push({ label, error });
    return error;
  }

  /** The error that the run ends with, after a failed step or for the reason that stopped it. */
  report(reason: unknown): ToolfoldError {
    const [first = { label: listed([...this.#running]), error: asToolfoldError(reason) }, ...later] = this.#failed;
    const { code, message, details } = first.error;
    const others = [...later.map(({ label }) => label), ...(this.hasFailed ? this.#running : [])];
    const lines = [
      `${this.skill} failed${first.label && ` at step ${first.label}`}: ${message}`,
      this.#done.length > 0 ? `Already done, and not undone: ${listed(this.#done)}.` : 'No earlier step was done.',
      ...(others.length > 0 ? [`Failed or unfinished too: ${listed(others)}.`] : []),
    ];
    // Once a step has run, nothing may suggest that the whole skill is safe to send again.
    const isUntouched = this.#done.length === 0 && others.length === 0;
    const { output, delivery } = details;
    const hint = `Calling the skill again repeats what was done.${details.hint ? ` Of that step alone: ${details.hint}` : ''}`;
    const partway = { hint, output, delivery: delivery === 'unknown' ? delivery : 'answered' } as const;
    return new ToolfoldError(code, lines.join('\n'), isUntouched ? details : partway);
  }
}
