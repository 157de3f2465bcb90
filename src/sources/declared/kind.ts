import { fileSourceParts, type KindRecord } from '../kind.ts';
import type { DeclaredConfig } from './config.ts';

export const declared: KindRecord<DeclaredConfig> = {
  ...fileSourceParts,
  loadDriver: () => import('./driver.ts'),
  namespace: 'local',
  runsUserCode: true,
  needsOtherSources: false,
};
