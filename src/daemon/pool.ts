import type { Snapshot } from '../core/snapshot.ts';
import { isGranted } from '../gateway/tenancy.ts';
import { driver } from '../sources/mcp/driver.ts';
import { reachOf } from '../sources/mcp/reach.ts';
import type { McpContext } from '../sources/mcp/types.ts';
import type { Connection, Driver } from '../sources/source.ts';
import type { Config } from '../workspace/config/config.ts';
import { findTenant } from '../workspace/tenants.ts';
import type { DaemonStatus } from './channel.ts';
import { isKeptAlive } from './kept-alive.ts';

interface Entry {
  connection: Connection;
  context: McpContext;
  fingerprint: string;
  calls: number;
  users: number;
}

const keyOf = ({ name, tenant }: McpContext) => JSON.stringify([name, tenant]);

/** The connections that outlast commands: one for each source and tenant, replaced when its settings change. */
export class Pool {
  readonly #current = new Map<string, Entry>();
  /** Replaced, but still in use or closing. */
  readonly #retired = new Set<Entry>();

  /** Stands in for the MCP driver in each command's gateway. */
  readonly driver: Driver = {
    discover: (context, options) => driver.discover(context as McpContext, options),
    connect: (context, snapshot) => this.#lend(context as McpContext, snapshot),
  };

  get connections(): DaemonStatus['connections'] {
    return [...this.#current.values()].map(({ context: { name, tenant }, calls }) => ({ source: name, tenant, calls }));
  }

  /** Closes the connections of sources that were removed, disabled or taken from their tenant, or are no longer kept alive. */
  async keepOnly(config: Config): Promise<void> {
    const isWanted = ({ name, tenant }: McpContext) =>
      isKeptAlive(config.sources?.[name]) &&
      (tenant === undefined || isGranted(findTenant(config, tenant)?.sources, name));
    await Promise.all([...this.#current].map(([key, { context }]) => isWanted(context) || this.#retire(key)));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#current.values(), ...this.#retired].map(({ connection }) => connection.close()));
  }

  #lend(context: McpContext, snapshot: Snapshot): Connection {
    const key = keyOf(context);
    const use = async <T>(work: (connection: Connection) => Promise<T>) => {
      const fingerprint = JSON.stringify([reachOf(context), snapshot.id]);
      const isOutdated = this.#current.get(key)?.fingerprint !== fingerprint;
      const oldClosed = isOutdated ? this.#retire(key) : undefined;
      const entry = this.#current.get(key) ?? this.#add({ ...context }, snapshot, fingerprint);
      // Tokens are read from, and masked by, the command that is running now.
      Object.assign(entry.context, context);
      entry.calls++;
      entry.users++;
      try {
        // The old server may hold a port or a lock that the new one needs.
        await oldClosed;
        return await work(entry.connection);
      } finally {
        entry.users--;
        void this.#closeIfUnused(entry);
      }
    };
    return {
      execute: (invocation) => use((connection) => connection.execute(invocation)),
      probe: (signal, tools) => use((connection) => connection.probe(signal, tools)),
      preview: (invocation) => driver.connect(context, snapshot).preview(invocation),
      close: async () => undefined,
    };
  }

  #add(context: McpContext, snapshot: Snapshot, fingerprint: string): Entry {
    const entry = { connection: driver.connect(context, snapshot), context, fingerprint, calls: 0, users: 0 };
    this.#current.set(keyOf(context), entry);
    return entry;
  }

  async #retire(key: string): Promise<void> {
    const entry = this.#current.get(key);
    if (!entry) return;
    this.#current.delete(key);
    this.#retired.add(entry);
    await this.#closeIfUnused(entry);
  }

  async #closeIfUnused(entry: Entry): Promise<void> {
    if (entry.users > 0 || !this.#retired.has(entry)) return;
    await entry.connection.close();
    this.#retired.delete(entry);
  }
}
