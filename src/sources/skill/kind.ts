import * as z from 'zod/mini';
import { type BaseSourceConfig, commonKeys, fileKeys } from '../config.ts';
import { fileSourceParts, type KindRecord } from '../kind.ts';

const schema = z.strictObject({ kind: z.literal('skill'), ...fileKeys('skills'), ...commonKeys });

export const skill: KindRecord<z.infer<typeof schema>> = {
  ...fileSourceParts,
  schema,
  loadDriver: () => import('./driver.ts'),
  namespace: 'skill',
  runsUserCode: false,
  needsOtherSources: true,
};

export const isSkillSource = ({ kind }: BaseSourceConfig): boolean => kind === 'skill';
