import type { Catalog } from '../catalog/catalog.ts';
import type { Connections } from './connections.ts';
import type { Runtime } from './runtime.ts';

/**
 * One catalog, with all that is needed to look at it and call it. It never changes, so whoever holds one sees no
 * half-made change. The functions beside this file each take one: view, search, detail, call and reply.
 */
export class Lens {
  readonly #memos = new Map<string, unknown>();

  constructor(
    readonly catalog: Catalog,
    readonly runtime: Runtime,
    readonly connections: Connections,
  ) {}

  /** Works a value out once for this catalog. */
  memo<T>(key: string, compute: () => T): T {
    if (!this.#memos.has(key)) this.#memos.set(key, compute());
    return this.#memos.get(key) as T;
  }
}
