import { Catalog } from '../../catalog/catalog.ts';
import type { Discovery } from '../../core/snapshot.ts';
import { oneLine } from '../../core/text.ts';
import type { DiscoverOptions } from '../../sources/source.ts';
import type { SourceConfig } from '../../workspace/config/source.ts';
import { SavedSnapshot } from '../../workspace/snapshot-file.ts';
import type { WorkspaceState } from '../../workspace/workspace.ts';
import { sourceContext } from '../runtime.ts';
import { refuseCollisions } from './collisions.ts';
import type { ManagedGateway } from './host.ts';

export interface AskOptions extends Partial<DiscoverOptions> {
  /** Asks a live connection in place of the driver: a second process would not have the tools that this one gained. */
  list?(): Promise<Discovery>;
  /** The source comes from a client's settings. */
  isImported?: boolean;
}

const NEVER = new AbortController().signal;

/** Asks a source what it offers, and saves nothing. */
export async function discover(host: ManagedGateway, name: string, config: SourceConfig, options: AskOptions) {
  const { runtime } = host;
  const driver = await runtime.driverFor(name, config);
  const context = sourceContext(runtime, name, config, host.state.config);
  const discovery = await (options.list?.() ??
    driver.discover(context, { ...options, signal: options.signal ?? NEVER }));
  // Every listing prints these as they are, so they are made safe once, here.
  for (const { summary } of discovery.tools) {
    summary.summary = oneLine(summary.summary);
    summary.group &&= oneLine(summary.group);
  }
  const warnings = (discovery.warnings ?? []).map((warning) => runtime.secrets.mask(warning));
  return { snapshot: SavedSnapshot.of(discovery), warnings };
}

/** Puts a snapshot in a draft, unless the catalog could not hold it. */
export function place(draft: WorkspaceState, name: string, snapshot: SavedSnapshot): void {
  const trial = { config: draft.config, snapshots: new Map(draft.snapshots).set(name, snapshot) };
  refuseCollisions(new Catalog(trial), name);
  draft.snapshots.set(name, snapshot);
}
