import type { BaseSourceConfig } from '../config.ts';
import { fileSourceParts, type KindRecord } from '../kind.ts';
import type { SkillConfig } from './config.ts';

export const skill: KindRecord<SkillConfig> = {
  ...fileSourceParts,
  loadDriver: () => import('./driver.ts'),
  namespace: 'skill',
  runsUserCode: false,
  needsOtherSources: true,
};

export const isSkillSource = ({ kind }: BaseSourceConfig): boolean => kind === 'skill';
