import type { StateStore } from '../core/stores.ts';
import { SavedSnapshot } from '../workspace/snapshot-file.ts';
import type { WorkspaceState } from '../workspace/workspace.ts';
import type { Pinned } from './run-pin.ts';

const DAY_MS = 24 * 3_600_000;
/** How long after its start a run can move to another replica. */
const MOVABLE_MS = DAY_MS;

const runKey = (id: string) => `run:${id}`;
/** Small, as every use renews it. It is named by tenant, so that no other can keep a run alive. */
const aliveKey = (id: string, tenant = '') => `run-alive:${tenant}:${id}`;
const snapshotKey = (hash: string) => `snapshot:${hash}`;

/** What replicas need in order to go on with each other's runs. */
export class SharedRuns {
  readonly #savedAt = new WeakMap<SavedSnapshot, number>();

  constructor(
    private readonly store: StateStore,
    private readonly idleMs: number,
  ) {}

  async save(pinned: Pinned, snapshots: Map<string, SavedSnapshot>): Promise<void> {
    for (const snapshot of snapshots.values()) {
      if (Date.now() - (this.#savedAt.get(snapshot) ?? 0) < DAY_MS) continue;
      await this.store.set(snapshotKey(snapshot.hash), snapshot.bytes.toString(), DAY_MS + MOVABLE_MS);
      this.#savedAt.set(snapshot, Date.now());
    }
    await this.store.set(runKey(pinned.pin.run), pinned, MOVABLE_MS);
    await this.store.set(aliveKey(pinned.pin.run, pinned.scope.tenant), true, this.idleMs);
  }

  /** Renews a run, and says whether it is alive. */
  async touch(id: string, tenant: string | undefined): Promise<boolean> {
    const key = aliveKey(id, tenant);
    // Read first, so that asking for a run that never was writes nothing.
    if (!(await this.store.get(key))) return false;
    return this.store.update<boolean>(key, (isAlive) => isAlive ?? false, this.idleMs);
  }

  /** Snapshots that `state` has already are not fetched. */
  async load(
    id: string,
    state: WorkspaceState,
  ): Promise<{ pinned: Pinned; snapshots: Map<string, SavedSnapshot> } | undefined> {
    const pinned = await this.store.get<Pinned>(runKey(id));
    const snapshots = new Map<string, SavedSnapshot>();
    for (const [name, { hash }] of Object.entries(pinned?.sources ?? {})) {
      const here = state.snapshots.get(name);
      const snapshot = here instanceof SavedSnapshot && here.hash === hash ? here : await this.#fetch(hash);
      if (!snapshot) return undefined;
      snapshots.set(name, snapshot);
    }
    return pinned && { pinned, snapshots };
  }

  async end(id: string, tenant: string | undefined): Promise<void> {
    await this.store.delete(aliveKey(id, tenant));
    await this.store.delete(runKey(id));
  }

  async #fetch(hash: string): Promise<SavedSnapshot | undefined> {
    const text = await this.store.get<string>(snapshotKey(hash));
    return text === undefined ? undefined : SavedSnapshot.parse(Buffer.from(text), hash, snapshotKey(hash));
  }
}
