import path from 'node:path';
import type { StateStore } from '../../core/stores.ts';
import { BufferedStore } from './buffered-store.ts';
import { FileStore } from './file-store.ts';
import { MemoryStore } from './memory-store.ts';

/** The store for a workspace. Nothing is read or written until it is used. */
export function openStore(
  stateDir: string | undefined,
  isResident: boolean,
  onWarning: (message: string) => void,
): StateStore {
  if (stateDir === undefined) return new MemoryStore();
  const files = new FileStore(path.join(stateDir, 'store'), onWarning);
  return isResident ? new BufferedStore(files) : files;
}

/** Deletes from a workspace's files every key that starts with `prefix`. */
export async function deleteState(stateDir: string | undefined, prefix: string): Promise<void> {
  if (stateDir !== undefined) await new FileStore(path.join(stateDir, 'store'), () => undefined).deleteAll(prefix);
}
