import { Catalog, unknownSource } from '../catalog/catalog.ts';
import { refuseCollisions } from '../catalog/collisions.ts';
import { refuseBrokenUses } from '../catalog/uses.ts';
import { asToolfoldError, ToolfoldError } from '../core/errors.ts';
import type { Discovery } from '../core/snapshot.ts';
import { oneLine } from '../core/text.ts';
import type { DiscoverOptions } from '../sources/source.ts';
import { SOURCE_NAME, type SourceConfig } from '../workspace/config/source.ts';
import { SavedSnapshot } from '../workspace/snapshot-file.ts';
import { draftOf, type WorkspaceState } from '../workspace/workspace.ts';
import { type Runtime, sourceContext } from './runtime.ts';

/** The part of the gateway that sources are managed through. */
export interface Host {
  readonly runtime: Runtime;
  readonly state: WorkspaceState;
  update(edit: (draft: WorkspaceState) => void): Promise<void>;
}

export interface Added {
  source: string;
  replaced: boolean;
  warnings: string[];
}

/** What one source offers now, or why it could not say. */
export type Rediscovery = { source: string } & (
  | { snapshot: SavedSnapshot; warnings: string[]; error?: undefined }
  | { error: ToolfoldError }
);

interface Options extends Partial<DiscoverOptions> {
  /** Asks a live connection in place of the driver: a second process would not have the tools that this one gained. */
  list?(): Promise<Discovery>;
  /** The source comes from a client's settings. */
  isImported?: boolean;
}

const NEVER = new AbortController().signal;

/** Turns a title or a file's name into a source's name. */
export function sourceNameFrom(text: string, fallback: string): string {
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}|['’]s\b/gu, '')
      .toLowerCase()
      .match(/[a-z][a-z0-9]*/g) ?? [];
  const telling = words.filter((word) => !/^(?:api|rest|openapi|swagger|the|v\d+)$/.test(word));
  return telling.slice(0, 2).join('_').slice(0, 24) || fallback;
}

export function checkSourceName(name: string, owner = 'source'): void {
  if (SOURCE_NAME.test(name)) return;
  const hint = `Use a letter, then up to 39 letters, digits, _ or -, such as ${sourceNameFrom(name, 'shop')}.`;
  throw new ToolfoldError('usage', `${JSON.stringify(name)} cannot be a ${owner}'s name.`, { hint });
}

export function configOf({ config }: WorkspaceState, name: string): SourceConfig {
  const sources = config.sources ?? {};
  const source = Object.hasOwn(sources, name) ? sources[name] : undefined;
  if (!source) throw unknownSource(name, Object.keys(sources));
  return source;
}

async function discover(host: Host, name: string, config: SourceConfig, options: Options) {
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
function place(draft: WorkspaceState, name: string, snapshot: SavedSnapshot): void {
  const trial = { config: draft.config, snapshots: new Map(draft.snapshots).set(name, snapshot) };
  refuseCollisions(new Catalog(trial).all, name);
  draft.snapshots.set(name, snapshot);
}

const isSamePlace = (a: SourceConfig, b: SourceConfig) =>
  'location' in a && 'location' in b && a.location === b.location;

/** Adds a source, or replaces the one of that name and keeps its overrides. With no name, its title gives one. */
export async function addSource(
  host: Host,
  givenName: string | undefined,
  config: SourceConfig,
  options: Options = {},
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

/** Asks sources, all at once, what they offer now. Saves nothing. With no names, asks every enabled source. */
export function rediscover(host: Host, names: readonly string[], options: Options = {}): Promise<Rediscovery[]> {
  const enabled = Object.keys(host.state.config.sources ?? {}).filter(
    (name) => configOf(host.state, name).enabled !== false,
  );
  const wanted = (names.length > 0 ? names : enabled.sort()).map((name) => [name, configOf(host.state, name)] as const);
  return Promise.all(
    wanted.map(([source, config]) =>
      discover(host, source, config, options).then(
        (found) => ({ source, ...found }),
        (error: unknown) => ({ source, error: asToolfoldError(error) }),
      ),
    ),
  );
}

/** Puts each new snapshot in a draft. One that is refused becomes a failure, and spoils nothing else. */
function placeAll(draft: WorkspaceState, found: Rediscovery[], asked: WorkspaceState): Rediscovery[] {
  return found.map((each) => {
    if (each.error) return each;
    try {
      if (configOf(draft, each.source).snapshot !== configOf(asked, each.source).snapshot) return each;
      place(draft, each.source, each.snapshot);
      return each;
    } catch (error) {
      return { source: each.source, error: asToolfoldError(error) };
    }
  });
}

/** The state that a refresh would leave. */
export function refreshedState(
  state: WorkspaceState,
  found: Rediscovery[],
): { state: WorkspaceState; outcomes: Rediscovery[] } {
  const draft = draftOf(state);
  return { state: draft, outcomes: placeAll(draft, found, state) };
}

/** A source that fails keeps its old snapshot, and so does one that another command replaced meanwhile. */
export async function refreshSources(
  host: Host,
  names: readonly string[],
  options: Options = {},
): Promise<Rediscovery[]> {
  const asked = host.state;
  let outcomes = await rediscover(host, names, options);
  options.signal?.throwIfAborted();
  if (outcomes.every(({ error }) => error)) return outcomes;
  await host.update((draft) => {
    outcomes = placeAll(draft, outcomes, asked);
  });
  return outcomes;
}

export function removeSource(host: Host, name: string): Promise<void> {
  return host.update((draft) => {
    configOf(draft, name);
    delete draft.config.sources?.[name];
    draft.snapshots.delete(name);
  });
}

export function setEnabled(host: Host, name: string, enabled: boolean): Promise<void> {
  return host.update((draft) => {
    configOf(draft, name).enabled = enabled ? undefined : false;
  });
}
