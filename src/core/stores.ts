import { ToolfoldError } from './errors.ts';

/** Starts the keys of limits and breakers. They change with every call, so a store may keep them in memory for a moment. */
export const LIMIT_KEYS = 'limit/';
/** Starts the keys of last good results, which may be kept so too. */
export const FALLBACK_KEYS = 'fallback/';

/** Values that outlast a call: limits, breakers, stored results, tokens, runs. They are JSON. */
export interface StateStore {
  get<T>(key: string): Promise<T | undefined>;
  set(key: string, value: unknown, ttlMs?: number): Promise<void>;
  delete(key: string): Promise<void>;
  /** Replaces a value atomically among all who share the store. `change` may run more than once. */
  update<T>(key: string, change: (current: T | undefined) => T, ttlMs?: number): Promise<T>;
  /** Writes out what is pending. */
  close(): Promise<void>;
}

/** Whether a store failed because it cannot be reached. */
export const isStateUnavailable = (error: unknown): boolean =>
  error instanceof ToolfoldError && error.code === 'state_unavailable';

/** Values that can be worked out again. A slot holds one value, and `key` names the content that it came from. */
export interface Cache {
  read(slot: string, key: string): Buffer | undefined;
  /** Does nothing where the cache cannot be written. */
  write(slot: string, key: string, value: Uint8Array | string): void;
}

export async function cachedJson<T>(cache: Cache, slot: string, key: string, compute: () => Promise<T>): Promise<T> {
  const saved = cache.read(slot, key);
  if (saved) return JSON.parse(saved.toString()) as T;
  const value = await compute();
  cache.write(slot, key, JSON.stringify(value));
  return value;
}
