import * as z from 'zod/mini';
import { commonKeys, fileKeys } from '../config.ts';

export const schema = z.strictObject({ kind: z.literal('skill'), ...fileKeys('skills'), ...commonKeys });

export type SkillConfig = z.infer<typeof schema>;
