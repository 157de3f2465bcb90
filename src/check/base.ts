import type { Scope } from '../catalog/scope.ts';
import type { Cache } from '../core/stores.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { ScopedGateway } from '../gateway/scoped-gateway.ts';
import { FORMAT_VERSION } from '../workspace/config/config.ts';
import { MemoryWorkspace } from '../workspace/memory.ts';
import { findTenant } from '../workspace/tenants.ts';
import { stateAt } from './git.ts';

/** The workspace as it was committed at a git ref. It has no sources if it was not there yet. */
export interface Base {
  ref: string;
  scoped: ScopedGateway;
}

/** A slot holds one value, so in the same slots each side would push out the other's token counts. */
const withOwnSlots = (cache: Cache): Cache => ({
  read: (slot, key) => cache.read(`base-${slot}`, key),
  write: (slot, key, value) => cache.write(`base-${slot}`, key, value),
});

export async function baseAt(gateway: Gateway, ref: string, scope: Scope = {}): Promise<Base> {
  const { workspace, secrets } = gateway.runtime;
  const state = await stateAt(ref, workspace.dir, secrets.env);
  const { catalog, runtime, connections } =
    state && (scope.tenant === undefined || findTenant(state.config, scope.tenant))
      ? gateway.scopedOn(state, { ...scope, sources: scope.sources?.filter((name) => state.snapshots.has(name)) })
      : gateway.scopedOn({ config: { version: FORMAT_VERSION }, snapshots: new Map() });
  const held = Object.assign(new MemoryWorkspace(workspace.dir, catalog.state), {
    cache: withOwnSlots(workspace.cache),
  });
  return { ref, scoped: new ScopedGateway(catalog, { ...runtime, workspace: held }, connections) };
}
