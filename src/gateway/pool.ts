import type { Connection } from '../sources/source.ts';

/** A connection, with whatever its owner needs to know of it. */
export interface Pooled {
  connection: Promise<Connection>;
}

/** Keeps connections open between calls. One that is retired closes when its last call ends. */
export class Pool<Entry extends Pooled> {
  readonly #current = new Map<string, Entry>();
  /** The calls in flight on each connection that has not closed yet, retired or not. */
  readonly #users = new Map<Entry, number>();
  readonly #retired = new WeakSet<Entry>();

  get entries(): Entry[] {
    return [...this.#current.values()];
  }

  /** Runs `work` on the connection that is kept under `key`, or else on the one that `open` gives. */
  async use<T>(key: string, open: () => Entry, work: (connection: Connection, entry: Entry) => Promise<T>): Promise<T> {
    const entry = this.#current.get(key) ?? open();
    this.#current.set(key, entry);
    this.#count(entry, 1);
    try {
      return await work(await entry.connection, entry);
    } finally {
      this.#count(entry, -1);
      if (this.#retired.has(entry)) await this.#closeIfIdle(entry);
    }
  }

  async retire(isOutdated: (entry: Entry) => boolean): Promise<void> {
    const outdated = [...this.#current].filter(([, entry]) => isOutdated(entry));
    for (const [key, entry] of outdated) {
      this.#current.delete(key);
      this.#retired.add(entry);
    }
    await Promise.all(outdated.map(([, entry]) => this.#closeIfIdle(entry)));
  }

  /** Closes every connection, without waiting for calls in flight. */
  async close(): Promise<void> {
    const entries = [...this.#users.keys()];
    this.#current.clear();
    this.#users.clear();
    await Promise.all(entries.map(closeQuietly));
  }

  #count(entry: Entry, change: 1 | -1): void {
    this.#users.set(entry, (this.#users.get(entry) ?? 0) + change);
  }

  async #closeIfIdle(entry: Entry): Promise<void> {
    if (this.#users.get(entry) !== 0) return;
    await closeQuietly(entry);
    this.#users.delete(entry);
  }
}

/** A connection that failed to open has been reported to its callers already. */
const closeQuietly = ({ connection }: Pooled) => connection.then((open) => open.close()).catch(() => undefined);
