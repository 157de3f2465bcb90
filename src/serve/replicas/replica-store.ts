import { FALLBACK_KEYS, isStateUnavailable, LIMIT_KEYS, type StateStore } from '../../core/stores.ts';

/** What is not listed stays with the replica: above all, tokens and logins. */
const SHARED_KEYS = [LIMIT_KEYS, FALLBACK_KEYS, 'result/', 'chat/', 'mcp/'];

const isShared = (key: string) => SHARED_KEYS.some((start) => key.startsWith(start));

/** The state of a replica's calls. Its own store stands in while the shared one is down, so no call fails for that. */
export class ReplicaStore implements StateStore {
  /** How often the replica's own store has stood in. */
  failures = 0;

  constructor(
    private readonly shared: StateStore,
    private readonly own: StateStore,
  ) {}

  async get<T>(key: string): Promise<T | undefined> {
    const value = await this.#use(key, (store) => store.get<T>(key));
    // A result that was stored during an outage can still be read after it. A limit of that time no longer counts.
    return value === undefined && isShared(key) && !key.startsWith(LIMIT_KEYS) ? this.own.get(key) : value;
  }

  set(key: string, value: unknown, ttlMs?: number): Promise<void> {
    return this.#use(key, (store) => store.set(key, value, ttlMs));
  }

  delete(key: string): Promise<void> {
    return this.#use(key, (store) => store.delete(key));
  }

  update<T>(key: string, change: (current: T | undefined) => T, ttlMs?: number): Promise<T> {
    return this.#use(key, (store) => store.update(key, change, ttlMs));
  }

  async close(): Promise<void> {
    await Promise.all([this.shared.close(), this.own.close()]);
  }

  async #use<T>(key: string, work: (store: StateStore) => Promise<T>): Promise<T> {
    if (!isShared(key)) return work(this.own);
    try {
      return await work(this.shared);
    } catch (error) {
      if (!isStateUnavailable(error)) throw error;
      this.failures++;
      return work(this.own);
    }
  }
}
