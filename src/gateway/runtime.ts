import type { AuditLog } from '../call/audit/log.ts';
import type { Secrets } from '../core/secrets.ts';
import type { StateStore } from '../core/stores.ts';
import type { Driver, SourceContext } from '../sources/source.ts';
import type { Config } from '../workspace/config/config.ts';
import type { SourceConfig } from '../workspace/config/source.ts';
import { literalSecrets } from '../workspace/credentials.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What outlasts any one catalog, and every part of the gateway shares. */
export interface Runtime extends Pick<SourceContext, 'authenticator' | 'resolveDocument'> {
  workspace: Workspace;
  secrets: Secrets;
  state: StateStore;
  audit: AuditLog;
  driverFor(name: string, config: SourceConfig): Promise<Driver>;
  onWarning(message: string): void;
}

export function sourceContext(
  runtime: Runtime,
  name: string,
  config: SourceConfig,
  { auth, headers }: Config,
): SourceContext {
  const { workspace, secrets, state, authenticator, resolveDocument } = runtime;
  const defaults = { auth, headers };
  for (const secret of literalSecrets({ config, defaults })) secrets.remember(secret);
  return { name, config, defaults, dir: workspace.dir, secrets, state, authenticator, resolveDocument };
}
