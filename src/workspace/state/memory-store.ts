import type { StateStore } from '../../core/stores.ts';

const SWEEP_INTERVAL_MS = 60_000;

/** State that ends with its process. */
export class MemoryStore implements StateStore {
  readonly #entries = new Map<string, { value: unknown; expires: number }>();
  #sweptAt = Date.now();

  async get<T>(key: string): Promise<T | undefined> {
    return this.#current<T>(key);
  }

  async set(key: string, value: unknown, ttlMs = Infinity): Promise<void> {
    this.#entries.set(key, { value, expires: Date.now() + ttlMs });
    if (Date.now() - this.#sweptAt < SWEEP_INTERVAL_MS) return;
    this.#sweptAt = Date.now();
    for (const [other, { expires }] of this.#entries) if (expires <= this.#sweptAt) this.#entries.delete(other);
  }

  async delete(key: string): Promise<void> {
    this.#entries.delete(key);
  }

  async update<T>(key: string, change: (current: T | undefined) => T, ttlMs?: number): Promise<T> {
    const value = change(this.#current<T>(key));
    await this.set(key, value, ttlMs);
    return value;
  }

  async close(): Promise<void> {}

  #current<T>(key: string): T | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.expires > Date.now() ? (entry.value as T) : undefined;
  }
}
