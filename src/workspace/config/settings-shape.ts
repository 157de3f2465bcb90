import * as z from 'zod/mini';
import { count, described, positiveCount } from './fields.ts';
import { MODES } from './settings.ts';

/** The keys that shape what a model gets. */
export const settingsShape = {
  mode: described(z.enum(MODES), 'Pins a stage. Default auto.'),
  proxyStyle: described(z.enum(['auto', 'api', 'tool']), 'Default auto: api when every source is OpenAPI.'),
  dynamicThreshold: described(count, 'The most tools shown in FULL. Default 8.'),
  listThreshold: described(count, 'The most tools shown in SUMMARY. Default 30 in api style, 40 in tool style.'),
  searchThreshold: described(count, 'The most tools shown in LIST. Default 100.'),
  tokenBudget: described(positiveCount, 'The catalog folds further until the view fits this many tokens.'),
  maxContextLength: described(
    z.int().check(z.gte(200)),
    'The most characters of a result that a model gets. Default 8000.',
  ),
  maxDetailTokens: described(z.int().check(z.gte(200)), 'The most tokens in a detail reply. Default 2000.'),
  directWarning: described(count, 'More tools than this given directly is a warning. Default 20.'),
  directLimit: described(count, 'More tools than this given directly fails `check`. Default 40.'),
  instructionIn: described(
    z.enum(['instructions', 'tool']),
    "Where the instruction goes. tool puts it in a proxy tool's description, for clients that ignore instructions.",
  ),
};

export type SettingsConfig = z.infer<z.ZodMiniObject<typeof settingsShape>>;
