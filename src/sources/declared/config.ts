import * as z from 'zod/mini';
import { commonKeys, fileKeys } from '../config.ts';

export const schema = z.strictObject({ kind: z.literal('declared'), ...fileKeys('tools'), ...commonKeys });

export type DeclaredConfig = z.infer<typeof schema>;
