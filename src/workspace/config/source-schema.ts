import * as z from 'zod/mini';
import * as SCHEMAS from '../../sources/schemas.ts';
import type { KindSchema } from './source.ts';

/** One entry under `sources`, of any kind. */
export const sourceSchema = z.discriminatedUnion('kind', Object.values(SCHEMAS) as [KindSchema, ...KindSchema[]]);
