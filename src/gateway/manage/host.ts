import { unknownSource } from '../../catalog/catalog.ts';
import type { SourceConfig } from '../../workspace/config/source.ts';
import type { WorkspaceState } from '../../workspace/workspace.ts';
import type { Runtime } from '../runtime.ts';

/** The part of the gateway that sources are managed through. */
export interface ManagedGateway {
  readonly runtime: Runtime;
  readonly state: WorkspaceState;
  update(edit: (draft: WorkspaceState) => void): Promise<void>;
}

export function configOf({ config }: WorkspaceState, name: string): SourceConfig {
  const sources = config.sources ?? {};
  const source = Object.hasOwn(sources, name) ? sources[name] : undefined;
  if (!source) throw unknownSource(name, Object.keys(sources));
  return source;
}
