import { Catalog } from '../../catalog/catalog.ts';
import { refuseBrokenUses } from '../../catalog/uses.ts';
import { ToolfoldError } from '../../core/errors.ts';
import type { SourceConfig } from '../../workspace/config/source.ts';
import { SavedSnapshot } from '../../workspace/snapshot-file.ts';
import { type AskOptions, discover, place } from './discover.ts';
import { configOf, type ManagedGateway } from './host.ts';
import { checkSourceName, sourceNameFrom } from './source-names.ts';

export interface Added {
  source: string;
  replaced: boolean;
  warnings: string[];
}

const isSamePlace = (a: SourceConfig, b: SourceConfig) =>
  'location' in a && 'location' in b && a.location === b.location;

/** Adds a source, or replaces the one of that name and keeps its overrides. With no name, its title gives one. */
export async function addSource(
  host: ManagedGateway,
  givenName: string | undefined,
  config: SourceConfig,
  options: AskOptions = {},
): Promise<Added> {
  if (givenName !== undefined) checkSourceName(givenName);
  const { snapshot, warnings } = await discover(host, givenName ?? 'api', config, options);
  options.signal?.throwIfAborted();
  const source = givenName ?? sourceNameFrom(snapshot.info.title ?? '', 'api');
  let replaced = false;
  await host.update((draft) => {
    const sources = { ...draft.config.sources };
    const twin = Object.keys(sources).find((name) => name !== source && name.toLowerCase() === source.toLowerCase());
    if (twin)
      throw new ToolfoldError('name_collision', `There is a source named ${twin}.`, {
        hint: 'Use that name, or another.',
      });
    const old = Object.hasOwn(sources, source) ? sources[source] : undefined;
    replaced = old !== undefined;
    // Titles that differ can give one name, as all do that have no Latin letters.
    const saved = draft.snapshots.get(source);
    const isSameTitle = saved instanceof SavedSnapshot && saved.info.title === snapshot.info.title;
    if (givenName === undefined && old && !isSameTitle && !isSamePlace(old, config)) {
      throw new ToolfoldError('name_collision', `Its title would name it ${source}, which is another source's name.`, {
        hint: `Name it with --name. To replace the other, give --name ${source}.`,
      });
    }
    draft.config.sources = {
      ...sources,
      [source]: { ...config, defaults: config.defaults ?? old?.defaults, tools: config.tools ?? old?.tools },
    };
    if (options.isImported) draft.imported = source;
    place(draft, source, snapshot);
    if (snapshot.tools.some(({ uses }) => uses)) refuseBrokenUses(new Catalog(draft, { sources: [source] }));
  });
  return { source, replaced, warnings };
}

export function removeSource(host: ManagedGateway, name: string): Promise<void> {
  return host.update((draft) => {
    configOf(draft, name);
    delete draft.config.sources?.[name];
    draft.snapshots.delete(name);
  });
}

export function setEnabled(host: ManagedGateway, name: string, enabled: boolean): Promise<void> {
  return host.update((draft) => {
    configOf(draft, name).enabled = enabled ? undefined : false;
  });
}
