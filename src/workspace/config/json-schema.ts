import { toJSONSchema } from 'zod/v4/core';
import type { JsonSchema } from '../../core/tool.ts';
import { configSchema } from './config.ts';

/** The JSON Schema of toolfold.json, in the draft that editors know best. */
export const configJsonSchema = (reused: 'ref' | 'inline'): JsonSchema => ({
  ...toJSONSchema(configSchema, { target: 'draft-7', io: 'input', reused }),
  title: 'toolfold workspace',
  allowComments: true,
  allowTrailingCommas: true,
});
