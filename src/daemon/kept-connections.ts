import type { Snapshot } from '../core/snapshot.ts';
import { Pool, type Pooled } from '../gateway/pool.ts';
import { isGranted } from '../gateway/tenancy.ts';
import type { Connection, Driver, SourceContext } from '../sources/source.ts';
import type { Config } from '../workspace/config/config.ts';
import { findTenant } from '../workspace/tenants.ts';
import type { DaemonStatus } from './channel.ts';
import { isKeptAlive } from './kept-alive.ts';

interface Entry extends Pooled {
  context: SourceContext;
  /** When its tenant was added. A later tenant of the same name is somebody else. */
  added?: string;
  calls: number;
}

/** The connections that outlast commands: one for each source and tenant, replaced when its settings change. */
export class KeptConnections {
  readonly #pool = new Pool<Entry>();

  get status(): DaemonStatus['connections'] {
    return this.#pool.entries.map(({ context: { name, tenant }, calls }) => ({ source: name, tenant, calls }));
  }

  /** The driver for one command: it lends the kept connections where `driver` would open its own. */
  lending(driver: Driver, config: Config): Driver {
    return { ...driver, connect: (context, snapshot) => this.#lend(driver, config, context, snapshot) };
  }

  /** Closes the connections of sources that were removed, disabled or taken from their tenant, or are no longer kept alive. */
  keepOnly(config: Config): Promise<void> {
    return this.#pool.retire(({ context, added }) => {
      if (!isKeptAlive(config.sources?.[context.name])) return true;
      const tenant = findTenant(config, context.tenant);
      return context.tenant !== undefined && (tenant?.added !== added || !isGranted(tenant?.sources, context.name));
    });
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  #lend(driver: Driver, config: Config, context: SourceContext, snapshot: Snapshot): Connection {
    const { name, tenant } = context;
    const added = findTenant(config, tenant)?.added;
    const use = async <T>(work: (connection: Connection) => Promise<T>) => {
      const key = JSON.stringify([name, tenant, added, driver.reach?.(context) ?? context.config, snapshot.id]);
      const open = (): Entry => {
        const own = { ...context };
        // The old server may hold a port or a lock that the new one needs.
        const oldClosed = this.#pool.retire((old) => old.context.name === name && old.context.tenant === tenant);
        return { connection: oldClosed.then(() => driver.connect(own, snapshot)), context: own, added, calls: 0 };
      };
      return this.#pool.use(key, open, (connection, entry) => {
        // Tokens are read from, and masked by, the command that is running now.
        Object.assign(entry.context, context);
        entry.calls++;
        return work(connection);
      });
    };
    return {
      execute: (invocation) => use((connection) => connection.execute(invocation)),
      probe: (signal, tools) => use((connection) => connection.probe(signal, tools)),
      listed: (signal) => use(async (connection) => connection.listed?.(signal)),
      preview: (invocation) => driver.connect(context, snapshot).preview(invocation),
      close: async () => undefined,
    };
  }
}
