/** Which schemas reach a broken reference, directly or through others. Each keeps only one, so the work is linear. */
export class BrokenReferences {
  readonly #holders = new Map<unknown, Set<unknown>>();
  readonly #causes = new Map<unknown, string>();

  /** Records that `holder` refers to `target`. */
  link(holder: unknown, target: unknown): void {
    this.#holders.set(target, (this.#holders.get(target) ?? new Set()).add(holder));
    const cause = this.#causes.get(target);
    if (cause !== undefined) this.mark(holder, cause);
  }

  mark(schema: unknown, reference: string): void {
    // The list grows while it is walked.
    const reached = [schema];
    for (const each of reached) {
      if (this.#causes.has(each)) continue;
      this.#causes.set(each, reference);
      for (const holder of this.#holders.get(each) ?? []) reached.push(holder);
    }
  }

  causeOf(schema: unknown): string | undefined {
    return this.#causes.get(schema);
  }
}
