import * as z from 'zod/mini';
import { positiveCount, texts } from '../../workspace/config/fields.ts';
import { nameField, policyField, schemaField, versionField } from '../declaration.ts';

export const INJECTED = ['current_date', 'current_time', 'request_id', 'temp_dir'] as const;
export type Injected = (typeof INJECTED)[number];

const label = z.string().check(z.regex(/^[\p{L}_][\p{L}\p{N}_-]*$/u, 'expected letters, digits, _ and -'));
const fields = z.record(z.string(), z.unknown());

/** Names, each alone or with a schema: `[subject, {name: limit, type: integer}]` or `{limit: {type: integer}}`. */
const inputs = z.optional(
  z.union([z.array(z.union([label, fields])), fields], { error: 'expected a list of names, or a map of schemas' }),
);

const model = z.strictObject({
  prompt: z.string(),
  group: z.optional(z.string()),
  tools: z.optional(texts),
  max_steps: z.optional(positiveCount),
  max_tokens: z.optional(positiveCount),
});

/** Lets `model: text` stand for `model: {prompt: text}`. */
const orText = <T extends z.ZodMiniType>(key: string, schema: T) =>
  z.pipe(
    z.transform((value: unknown): unknown => (typeof value === 'string' ? { [key]: value } : value)),
    schema,
  );

const stepSchema = z.strictObject({
  id: z.optional(label),
  description: z.optional(z.string()),
  when: z.optional(z.unknown()),
  call: z.optional(z.string()),
  params: z.optional(z.nullable(z.union([fields, z.string()]))),
  for_each: z.optional(z.unknown()),
  as: z.optional(label),
  concurrency: z.optional(positiveCount),
  get steps() {
    return z.optional(z.array(stepSchema).check(z.minLength(1)));
  },
  model: z.optional(orText('prompt', model)),
  complete: z.optional(orText('template', z.strictObject({ template: z.nonoptional(z.unknown()) }))),
});

export const skillSchema = z.strictObject({
  id: nameField,
  version: versionField,
  description: z.string(),
  group: z.optional(z.string()),
  deprecated: z.optional(z.boolean()),
  tools_required: z.optional(texts),
  context: z.optional(
    z.strictObject({
      required_inputs: inputs,
      optional_inputs: inputs,
      auto_inject: z.optional(z.array(z.enum(INJECTED))),
    }),
  ),
  input_schema: schemaField,
  output_schema: schemaField,
  concurrency: z.optional(positiveCount),
  policy: policyField,
  steps: z.array(stepSchema).check(z.minLength(1)),
});

export type StepConfig = z.infer<typeof stepSchema>;
export type SkillConfig = z.infer<typeof skillSchema>;
export type Inputs = z.infer<typeof inputs>;
