import { ToolfoldError } from '../core/errors.ts';
import type { SourceConfigOf, SourceKind } from '../workspace/config/source.ts';
import type { Driver } from './source.ts';

/** One line a kind of source. Each loads only when a source of its kind is added, refreshed or called. */
const DRIVERS: { [K in SourceKind]?: () => Promise<{ driver: Driver<SourceConfigOf<K>> }> } = {
  openapi: () => import('./openapi/driver.ts'),
  mcp: () => import('./mcp/driver.ts'),
  declared: () => import('./declared/driver.ts'),
  skill: () => import('./skill/driver.ts'),
};

export async function driverFor(kind: SourceKind): Promise<Driver> {
  const load = DRIVERS[kind];
  if (!load) throw new ToolfoldError('invalid_config', `No driver runs sources of kind ${kind}.`);
  return (await load()).driver;
}
