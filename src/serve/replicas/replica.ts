import path from 'node:path';
import querystring from 'node:querystring';
import pLimit from 'p-limit';
import { messageOf } from '../../core/errors.ts';
import { FALLBACK_KEYS, isStateUnavailable, LIMIT_KEYS, type StateStore } from '../../core/stores.ts';
import { STATE_DIR } from '../../files/layout.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { hashOf } from '../../util/hash.ts';
import { openStore } from '../../workspace/state/open.ts';
import { CatalogSync } from './catalog-sync.ts';
import { Redis, type RedisOptions } from './redis.ts';
import { RedisStore } from './redis-store.ts';
import { Versions } from './versions.ts';

/** What is not listed stays with the replica: above all, tokens and logins. */
const SHARED_KEYS = [LIMIT_KEYS, FALLBACK_KEYS, 'result/', 'chat/', 'mcp/'];

const isShared = (key: string) => SHARED_KEYS.some((start) => key.startsWith(start));

/** The state of a replica's calls. Its own store stands in while the shared one is down, so no call fails for that. */
class ReplicaStore implements StateStore {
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

const COMPARE_EVERY_MS = 5000;

/** One server's part in a group that shares a Redis. */
export class Replica {
  /** For runs, which must know when Redis is down. */
  readonly shared: RedisStore;
  /** For calls and MCP sessions. The gateway closes it, and the connection with it. */
  readonly state: ReplicaStore;
  #sync: CatalogSync | undefined;
  readonly #inTurn = pLimit(1);
  #isDue = false;
  #lastFault: string | undefined;

  static async connect(options: RedisOptions): Promise<Replica> {
    return new Replica(await Redis.connect(options), options);
  }

  private constructor(
    private readonly redis: Redis,
    private readonly options: RedisOptions,
  ) {
    this.shared = new RedisStore(redis);
    this.state = new ReplicaStore(this.shared, openStore(path.join(options.dir, STATE_DIR), true, options.onWarning));
  }

  get isConnected(): boolean {
    return this.redis.isUp;
  }

  get catalogVersion(): number {
    return this.#sync?.version?.number ?? 0;
  }

  /** Brings the gateway to the shared catalog, and keeps it there. Gives the way to stop. */
  async follow(gateway: Gateway): Promise<() => Promise<void>> {
    const { redis, options } = this;
    gateway.secrets.remember(querystring.unescape(new URL(options.url).password));
    const stateDir = path.join(options.dir, STATE_DIR, 'replicas', hashOf(`${redis.address} ${redis.prefix}`, 8));
    const sync = new CatalogSync(gateway, new Versions(this.shared), stateDir);
    this.#sync = sync;
    if (await sync.compare()) await redis.announce();

    const compare = () => this.#compareSoon(sync);
    redis.onNews = compare;
    const stopListening = gateway.onChange(compare);
    const timer = setInterval(compare, COMPARE_EVERY_MS).unref();
    compare();
    return async () => {
      redis.onNews = () => undefined;
      stopListening();
      clearInterval(timer);
      await this.#inTurn(() => undefined);
    };
  }

  /** For a change that the gateway does not announce, as its catalog stays the same: a tool's new route. */
  async publishChanges(): Promise<void> {
    if (this.#sync) this.#compareSoon(this.#sync);
    await this.#inTurn(() => undefined);
  }

  /** Comparisons take turns, and one that waits serves all who ask meanwhile. */
  #compareSoon(sync: CatalogSync): void {
    if (this.#isDue) return;
    this.#isDue = true;
    void this.#inTurn(async () => {
      this.#isDue = false;
      try {
        if (await sync.compare()) await this.redis.announce();
        this.#lastFault = undefined;
      } catch (error) {
        const fault = messageOf(error);
        // The connection tells of its own loss.
        if (this.redis.isUp && fault !== this.#lastFault)
          this.options.onWarning(`${fault} This replica stays at catalog version ${this.catalogVersion}.`);
        this.#lastFault = fault;
      }
    });
  }
}
