import { onTestFinished } from 'vitest';
import { Gateway } from '../../src/gateway/gateway.ts';
import { DiskWorkspace } from '../../src/workspace/disk.ts';
import { stateOf } from './catalog.ts';
import { tempDir } from './cli.ts';

/** A scoped gateway in this process on the workspace in `dir`. */
export async function scopedAt(dir) {
  return (await gatewayAt(dir)).scoped();
}

/** A scoped gateway on the sources that `stateOf` takes, with a cache in `dir`. */
export async function scopedOver(sources, settings, dir = tempDir()) {
  return (await gatewayAt(dir)).scopedOn(stateOf(sources, settings));
}

async function gatewayAt(dir) {
  const gateway = await Gateway.open(new DiskWorkspace(dir), { env: {} });
  onTestFinished(() => gateway.close());
  return gateway;
}
