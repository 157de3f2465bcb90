import type { Scope } from '../catalog/scope.ts';
import type { StateStore } from '../core/stores.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Lens } from '../gateway/lens.ts';
import type { Runs } from '../gateway/runs.ts';
import type { Replica } from './replicas/replica.ts';

/** Who is asking, and in which run. */
export interface Client {
  tenant?: string;
  run?: string;
}

/** What `serve` offers, by whichever protocol: a gateway, narrowed by the options that it was started with. */
export class Service {
  constructor(
    readonly gateway: Gateway,
    readonly runs: Runs,
    private readonly scope: Scope,
    /** Set when this server is one of several. */
    readonly replica?: Replica,
  ) {}

  /** The store that replicas share, if there are any. While it is down, this one's own stands in. */
  get shared(): StateStore | undefined {
    return this.replica?.state;
  }

  /** Set when one tenant's catalog is all that is served. */
  get tenant(): string | undefined {
    return this.scope.tenant;
  }

  scopeOf({ tenant = this.tenant }: Client): Scope {
    // A source that was removed since the start takes only its own tools away.
    const sources = this.scope.sources?.filter((name) => Object.hasOwn(this.gateway.state.config.sources ?? {}, name));
    return { ...this.scope, sources, tenant };
  }

  /** The served sources that are enabled. */
  sourceNames(): string[] {
    const { sources } = this.gateway.lens(this.scopeOf({})).catalog;
    return sources.filter(({ config }) => config.enabled !== false).map(({ name }) => name);
  }

  /** Does one request's work on one catalog, however the workspace changes meanwhile. */
  withLens<T>(client: Client, work: (lens: Lens) => Promise<T>): Promise<T> {
    const scope = this.scopeOf(client);
    return client.run === undefined ? work(this.gateway.lens(scope)) : this.runs.use(client.run, scope.tenant, work);
  }
}
