import * as z from 'zod/mini';
import { type BaseSourceConfig, commonKeys, fileKeys } from '../config.ts';
import { fileSourceParts, type KindRecord } from '../kind.ts';

const schema = z.strictObject({ kind: z.literal('declared'), ...fileKeys('tools'), ...commonKeys });

export const declared: KindRecord<z.infer<typeof schema>> = {
  ...fileSourceParts,
  schema,
  loadDriver: () => import('./driver.ts'),
  namespace: 'local',
  runsUserCode: true,
  needsOtherSources: false,
};

/** A library user's function tools make the only declared sources with no paths. */
export const isFunctionSource = (config: BaseSourceConfig): boolean =>
  config.kind === 'declared' && !('paths' in config);
