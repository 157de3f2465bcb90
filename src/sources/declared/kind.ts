import type { BaseSourceConfig } from '../config.ts';
import { fileSourceParts, type KindRecord } from '../kind.ts';
import type { DeclaredConfig } from './config.ts';

export const declared: KindRecord<DeclaredConfig> = {
  ...fileSourceParts,
  loadDriver: () => import('./driver.ts'),
  namespace: 'local',
  runsUserCode: true,
  needsOtherSources: false,
};

/** A library user's function tools make the only declared sources with no paths. */
export const isFunctionSource = (config: BaseSourceConfig): boolean =>
  config.kind === 'declared' && !('paths' in config);
