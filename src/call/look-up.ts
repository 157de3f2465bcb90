import type { Tool } from '../catalog/tool.ts';
import type { CallHost } from './context.ts';
import { heldBackError, heldBackOf, isPinned } from './pinning.ts';
import { withDeadline } from './protect/deadline.ts';
import type { CallOptions } from './types.ts';

/** A name that the catalog lacks may be a tool that a pinned source has gained. */
async function refuseIfNew(host: CallHost, spelling: string, { signal, caller = {}, ...options }: CallOptions) {
  const { sources, config, scope } = host.catalog;
  if (options.dryRun || scope.tenant !== undefined || (options.recording ?? host.recording)?.isReplay) return;
  for (const { name, prefix, config: own } of sources) {
    if (own.enabled === false || !isPinned(config, name) || !spelling.startsWith(prefix)) continue;
    const live = await withDeadline({}, signal, (deadline) =>
      host.connect(name, caller, async (connection) => connection.listed?.(deadline.signal)),
    ).catch(() => undefined);
    const held = live ? await heldBackOf(host, name, live) : [];
    if (held.some((tool) => tool.change === 'new' && tool.name === spelling)) throw heldBackError(spelling, name);
  }
}

/** Finds the tool. Unless a version is pinned, each version on trial takes its share of the calls. */
export async function lookUp(host: CallHost, spelling: string, options: CallOptions): Promise<Tool> {
  const { lookup } = host.catalog;
  if (!lookup.find(spelling)) await refuseIfNew(host, spelling, options);
  const tool = lookup.get(spelling);
  // `name@version` finds the version itself, which lists no others.
  if (!tool.versions || tool.override.version === tool.version) return tool;
  let draw = Math.random();
  for (const version of tool.versions) {
    draw -= version.exposure === 'hidden' ? 0 : (version.canary ?? 0);
    if (draw < 0) return version;
  }
  return tool;
}
