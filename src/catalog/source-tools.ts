import type { Snapshot } from '../core/snapshot.ts';
import { summarize } from '../core/text.ts';
import type { SourceConfig } from '../workspace/config/source.ts';
import { nameTools } from './names.ts';
import type { Judge } from './rules.ts';
import type { Tool } from './tool.ts';
import { compareVersions } from './versions.ts';

/** Naming is most of the work, and a process that stays up makes a new catalog at every change of a setting. */
const named = new WeakMap<Snapshot, { prefix: string; names: string[] }>();

function namesIn(snapshot: Snapshot, prefix: string): string[] {
  const last = named.get(snapshot);
  const names = last?.prefix === prefix ? last.names : nameTools(prefix, snapshot.tools, snapshot.info.revision);
  named.set(snapshot, { prefix, names });
  return names;
}

/** One source's tools, named and judged, in the snapshot's order. */
export function toolsOf(source: string, config: SourceConfig, snapshot: Snapshot, judge: Judge): Tool[] {
  const names = namesIn(snapshot, config.prefix ?? source);
  const tools = snapshot.tools.map((summary, index): Tool => {
    const { remoteName, endpoint, deprecated, risk } = summary;
    const name = names[index] ?? '';
    const { exposure, rule, override, decidedBy } = judge({ name, remoteName, endpoint, deprecated, risk });
    // Spelled out: a spread is several times slower, and this runs for every tool in every command.
    return {
      name,
      source,
      index,
      remoteName,
      endpoint,
      deprecated,
      summary: override.description === undefined ? summary.summary : summarize(override.description),
      group: override.group ?? summary.group ?? source,
      risk: override.risk ?? risk,
      idempotent: summary.idempotent,
      version: summary.version,
      canary: summary.canary,
      uses: summary.uses,
      exposure,
      rule,
      decidedBy,
      confirm: override.confirm ?? false,
      override,
    };
  });
  return tools.some((tool) => tool.version !== undefined) ? withVersionsFolded(tools) : tools;
}

/** One tool a name: the pinned version, else the highest that is not on trial. */
function withVersionsFolded(tools: Tool[]): Tool[] {
  const byName = new Map<string, Tool[]>();
  for (const tool of tools) byName.set(tool.name, [...(byName.get(tool.name) ?? []), tool]);
  return [...byName.values()].flatMap((versions) => {
    if (versions.length === 1) return versions;
    versions.sort((a, b) => compareVersions(b.version, a.version));
    const chosen =
      versions.find((tool) => tool.version === tool.override.version) ??
      versions.find((tool) => tool.canary === undefined && !tool.deprecated) ??
      versions[0];
    return chosen ? { ...chosen, versions } : [];
  });
}
