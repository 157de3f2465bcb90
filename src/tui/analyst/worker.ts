import { parentPort, workerData } from 'node:worker_threads';
import { asToolfoldError } from '../../core/errors.ts';
import type { Cache } from '../../core/stores.ts';
import { Gateway } from '../../gateway/gateway.ts';
import { Lens } from '../../gateway/lens.ts';
import { MemoryCache } from '../../workspace/cache.ts';
import type { Config } from '../../workspace/config/config.ts';
import { DiskWorkspace } from '../../workspace/disk.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { memoLast } from '../model/memo.ts';
import { JOBS, type Lenses } from './jobs.ts';
import type { Request, Response, Setup } from './messages.ts';

const { dir, env } = workerData as Setup;
const workspace = new DiskWorkspace(dir);
const opening = Gateway.open(workspace, { env });

/** A what-if reads the workspace's cache, and never displaces what is in it. */
const memory = new MemoryCache();
const cache: Cache = {
  read: (slot, key) => memory.read(slot, key) ?? workspace.cache.read(slot, key),
  write: (slot, key, value) => memory.write(slot, key, value),
};
const unwritten: Workspace = Object.assign(Object.create(workspace), { cache });

const savedLens = memoLast(async (_id: string) => {
  const gateway = await opening;
  // If the file is broken just now, the last good state stays, as it does on the screen.
  await gateway.reload().catch(() => undefined);
  return gateway.lens();
});

const lensesFor = memoLast(async (id: string, draftConfig: string | undefined): Promise<Lenses> => {
  const saved = await savedLens(id);
  if (draftConfig === undefined) return { saved, draft: saved };
  const state = { ...saved.catalog.state, config: JSON.parse(draftConfig) as Config };
  const { catalog, runtime, connections } = (await opening).lensOn(state);
  return { saved, draft: new Lens(catalog, { ...runtime, workspace: unwritten }, connections) };
});

parentPort?.on('message', async ({ id, job, input, saved, draft }: Request) => {
  const work = JOBS[job] as (lenses: Lenses, input: unknown) => Promise<unknown>;
  const response: Response = await lensesFor(saved, draft)
    .then((lenses) => work(lenses, input))
    .then(
      (result) => ({ id, result }),
      (error: unknown) => ({ id, error: asToolfoldError(error).toJSON() }),
    );
  parentPort?.postMessage(response);
});
