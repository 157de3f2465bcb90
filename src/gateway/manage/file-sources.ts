import { isDeepStrictEqual } from 'node:util';
import { Catalog } from '../../catalog/catalog.ts';
import { ToolfoldError } from '../../core/errors.ts';
import type { FileSourceConfig } from '../../sources/config.ts';
import { fileOf } from '../../sources/file-source.ts';
import { versionedName } from '../../sources/local-files.ts';
import { isFileSource, type SourceConfig } from '../../workspace/config/source.ts';
import type { Gateway } from '../gateway.ts';
import { sourceContext } from '../runtime.ts';
import { configOf, type ManagedGateway } from './host.ts';
import { type Added, addSource, removeSource } from './sources.ts';

/** A source whose tools come from the user's own files, so that single ones can be added and removed. */
export type FilesConfig = SourceConfig & FileSourceConfig;

/** As it is saved, without the keys that hold `undefined`. */
const plainConfig = ({ config }: ManagedGateway['state'], name: string): unknown =>
  JSON.parse(JSON.stringify(config.sources?.[name] ?? null));

const orNothing = (names: string[]) => (names.length > 0 ? [...new Set(names)] : undefined);

/** Lets `change` work from a source as it is, and starts it again if another command has changed that source meanwhile. */
async function amend<T>(gateway: Gateway, name: string, change: (host: ManagedGateway) => Promise<T>): Promise<T> {
  const { runtime, state } = gateway;
  const overtaken = new Error('Another command changed the source.');
  const update: ManagedGateway['update'] = (edit) =>
    gateway.update((draft) => {
      if (!isDeepStrictEqual(plainConfig(draft, name), plainConfig(state, name))) throw overtaken;
      edit(draft);
    });
  try {
    return await change({ runtime, state, update });
  } catch (error) {
    if (error !== overtaken) throw error;
    await gateway.reload();
    return amend(gateway, name, change);
  }
}

/** Adds the paths of `more` to a source, which is created if there is none of that name. */
export const appendTools = (gateway: Gateway, name: string, more: FilesConfig): Promise<Added> =>
  amend(gateway, name, async (host) => addSource(host, name, await appended(host, name, more)));

/** Takes tools out of a source, and gives their names. No file of the user's changes. The last takes the source too. */
export const removeTools = (gateway: Gateway, name: string, spellings: readonly string[]): Promise<string[]> =>
  amend(gateway, name, (host) => omitTools(host, name, spellings));

/** The config of the source `name` with the paths and options of `more` added. Their tools are no longer omitted. */
async function appended({ runtime, state }: ManagedGateway, name: string, more: FilesConfig): Promise<FilesConfig> {
  const sources = state.config.sources ?? {};
  const old = Object.hasOwn(sources, name) ? sources[name] : undefined;
  if (!old) return more;
  if (!isFileSource(old) || old.kind !== more.kind) {
    throw new ToolfoldError('usage', `${name} is a source of kind ${old.kind}, so nothing can be appended to it.`, {
      hint: 'Give another --name.',
    });
  }
  const driver = await runtime.driverFor(name, more);
  const context = sourceContext(runtime, name, more, state.config);
  const { tools } = await driver.discover(context, { signal: new AbortController().signal });
  const names = new Set(tools.map(({ summary }) => versionedName(summary)));
  const added = more.paths ?? [];
  return {
    ...old,
    ...Object.fromEntries(Object.entries(more).filter(([, value]) => value !== undefined)),
    policy: more.policy ? { ...old.policy, ...more.policy } : old.policy,
    paths: [...(old.paths ?? []).filter((stored) => !added.includes(stored)), ...added],
    omit: orNothing((old.omit ?? []).filter((omitted) => !names.has(omitted))),
  };
}

async function omitTools(host: ManagedGateway, name: string, spellings: readonly string[]): Promise<string[]> {
  const config = configOf(host.state, name);
  if (!isFileSource(config)) {
    throw new ToolfoldError('usage', `The tools of ${name} come from its ${config.kind} source as a whole.`, {
      hint: 'Hide one with `toolfold govern <tool> --exposure hidden`.',
    });
  }
  const catalog = new Catalog(host.state);
  const { tools, snapshot } = catalog.source(name);
  const lookup = catalog.lookupAmong(tools);
  const removed = spellings.map((spelling) => lookup.get(spelling)).flatMap((tool) => tool.versions ?? tool);
  const kept = snapshot.tools.map((_, index) => index).filter((index) => !removed.some((tool) => tool.index === index));

  if (kept.length === 0) await removeSource(host, name);
  else {
    // A file with no tool left is forgotten, so that it can be deleted.
    const fileAt = (index: number) => fileOf(snapshot.definition(index));
    const emptied = new Set(removed.map(({ index }) => fileAt(index)));
    for (const index of kept) emptied.delete(fileAt(index));
    const paths = config.paths?.filter((stored) => !emptied.has(stored));
    const omit = orNothing([...(config.omit ?? []), ...removed.map(versionedName)]);
    const smaller: FilesConfig = { ...config, paths, omit };
    await addSource(host, name, smaller);
  }
  return [...new Set(removed.map(versionedName))];
}
