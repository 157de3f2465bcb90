import fs from 'node:fs';
import path from 'node:path';
import { asToolfoldError, ToolfoldError } from '../core/errors.ts';
import { readBytes, readText } from '../core/files.ts';
import { DiskCache } from './cache.ts';
import { type Config, FORMAT_VERSION } from './config/config.ts';
import { parseConfig } from './config/parse.ts';
import {
  CACHE_DIR,
  CATALOG_DIR,
  CONFIG_FILE,
  isWorkspace,
  SCHEMA_FILE,
  STATE_DIR,
  snapshotFileName,
} from './layout.ts';
import { SavedSnapshot } from './snapshot-file.ts';
import { draftOf, type Workspace, type WorkspaceState } from './workspace.ts';

const NEW_CONFIG = `${JSON.stringify({ $schema: `./${SCHEMA_FILE}`, version: FORMAT_VERSION }, null, 2)}\n`;
const WATCH_INTERVAL_MS = 200;

/** toolfold.json and the .toolfold folder. Where there is none yet it reads as empty, and the first update creates it. */
export class DiskWorkspace implements Workspace {
  readonly cache: DiskCache;
  readonly stateDir: string;
  readonly #file: string;
  /** The last read's snapshots by file name, so that reading again parses only what changed. */
  #loaded = new Map<string, SavedSnapshot>();

  constructor(readonly dir: string) {
    this.cache = new DiskCache(path.join(dir, CACHE_DIR));
    this.stateDir = path.join(dir, STATE_DIR);
    this.#file = path.join(dir, CONFIG_FILE);
  }

  async read(): Promise<WorkspaceState> {
    const text = this.#text();
    const state = this.#withSnapshots(await parseConfig(text, this.#file));
    // A writer can remove a snapshot between our reading of toolfold.json and of that snapshot.
    const isWhole = [...state.snapshots.values()].every((snapshot) => snapshot instanceof SavedSnapshot);
    return isWhole || text === this.#text() ? state : this.read();
  }

  async update(edit: (draft: WorkspaceState) => void): Promise<WorkspaceState> {
    const { withLock, commit } = await import('./commit.ts');
    return withLock(this.dir, async () => {
      const text = this.#text();
      const before = this.#withSnapshots(await parseConfig(text, this.#file));
      const draft = draftOf(before);
      edit(draft);
      return commit(this.dir, { text, config: before.config }, draft);
    });
  }

  watch(listener: () => void): () => void {
    // Polling works on network and container mounts, and across the rename that replaces the file.
    fs.watchFile(this.#file, { interval: WATCH_INTERVAL_MS, persistent: false }, listener);
    return () => fs.unwatchFile(this.#file, listener);
  }

  #text(): string {
    return isWorkspace(this.dir) ? readText(this.#file) : NEW_CONFIG;
  }

  #withSnapshots(config: Config): WorkspaceState {
    const previous = this.#loaded;
    this.#loaded = new Map();
    const load = (name: string, hash: string | undefined) => {
      const fileName = snapshotFileName(name, hash ?? '');
      const file = path.join(this.dir, CATALOG_DIR, fileName);
      if (!hash || !fs.existsSync(file)) {
        const hint = `Run \`toolfold refresh ${name}\`, and commit ${CATALOG_DIR}.`;
        return new ToolfoldError('file_not_found', `The source ${name} has no saved tools.`, { hint });
      }
      try {
        const snapshot = previous.get(fileName) ?? SavedSnapshot.parse(readBytes(file), hash, file);
        this.#loaded.set(fileName, snapshot);
        return snapshot;
      } catch (error) {
        return asToolfoldError(error);
      }
    };
    const sources = Object.entries(config.sources ?? {});
    return { config, snapshots: new Map(sources.map(([name, { snapshot }]) => [name, load(name, snapshot)])) };
  }
}
