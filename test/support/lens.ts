import { onTestFinished } from 'vitest';
import { Gateway } from '../../src/gateway/gateway.ts';
import { DiskWorkspace } from '../../src/workspace/disk.ts';
import { stateOf } from './catalog.ts';
import { tempDir } from './cli.ts';

/** A lens in this process on the workspace in `dir`. */
export async function lensAt(dir) {
  return (await gatewayAt(dir)).lens();
}

/** A lens on the sources that `stateOf` takes, with a cache in `dir`. */
export async function lensOver(sources, settings, dir = tempDir()) {
  return (await gatewayAt(dir)).lensOn(stateOf(sources, settings));
}

async function gatewayAt(dir) {
  const gateway = await Gateway.open(new DiskWorkspace(dir), { env: {} });
  onTestFinished(() => gateway.close());
  return gateway;
}
