import pLimit from 'p-limit';
import { MemoryCache } from './cache.ts';
import { FORMAT_VERSION } from './config/config.ts';
import { checkConfig } from './config/parse.ts';
import { draftOf, type Workspace, type WorkspaceState } from './workspace.ts';

/** A workspace that writes nothing: for the library, and for trying changes out. */
export class MemoryWorkspace implements Workspace {
  readonly cache = new MemoryCache();
  readonly #inTurn = pLimit(1);

  constructor(
    readonly dir: string,
    private state: WorkspaceState = { config: { version: FORMAT_VERSION }, snapshots: new Map() },
  ) {}

  async read(): Promise<WorkspaceState> {
    return this.state;
  }

  update(edit: (draft: WorkspaceState) => void): Promise<WorkspaceState> {
    return this.#inTurn(async () => {
      const draft = draftOf(this.state);
      edit(draft);
      this.state = { ...draft, config: await checkConfig(draft.config, 'The configuration') };
      return this.state;
    });
  }

  watch(): () => void {
    return () => undefined;
  }
}
