import * as z from 'zod/mini';
import { STAGES } from '../../core/tool.ts';

/** A query holds only text, so these read a flag and a number from it. The document shows what they are read as. */
export const queryFlag = z.pipe(
  z.transform((text) => (text === 'true' ? true : text === 'false' ? false : text)),
  z.boolean(),
);
export const queryCount = (most: number) =>
  z.pipe(
    z.transform((text) => (/^\d+$/.test(String(text)) ? Number(text) : text)),
    z.int().check(z.gte(1), z.lte(most)),
  );

export const stageField = z.pipe(
  z.transform((text) => (typeof text === 'string' ? text.toUpperCase() : text)),
  z.enum(STAGES),
);

export const anyObject = z.record(z.string(), z.unknown());
