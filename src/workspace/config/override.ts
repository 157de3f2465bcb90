import * as z from 'zod/mini';
import { EXPOSURES, RISKS } from '../../core/tool.ts';
import { described, texts } from './fields.ts';
import { policySchema } from './policy.ts';

export const overrideSchema = z.strictObject({
  exposure: described(z.enum(EXPOSURES), 'How the model gets the tool.'),
  risk: described(z.enum(RISKS), 'Default: from the HTTP method or MCP annotations.'),
  confirm: described(z.boolean(), 'Whether a person must agree to each call.'),
  description: described(z.string(), "Replaces the source's description."),
  group: described(z.string(), "Replaces the source's group."),
  keywords: described(texts, 'More words that find the tool.'),
  fixed: described(z.record(z.string(), z.unknown()), 'Argument values that the model neither sees nor overrides.'),
  version: described(z.string(), 'The version to use, in place of the highest.'),
  policy: z.optional(policySchema),
});

export type Override = z.infer<typeof overrideSchema>;

const { exposure, risk, confirm } = overrideSchema.shape;

/** A rule for the tools of every source, those that are added later too. */
export const workspaceRuleSchema = z.strictObject({
  match: described(z.string(), 'A glob of names, remote names or endpoints. Default: every tool.'),
  whenRisk: described(z.enum(RISKS), 'Only tools of exactly this risk.'),
  exposure,
  risk,
  confirm,
});

export type WorkspaceRule = z.infer<typeof workspaceRuleSchema>;
