import * as z from 'zod/mini';
import { count, described, positiveCount } from './fields.ts';

export const MODES = ['auto', 'full', 'summary', 'list', 'search'] as const;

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

/** `listThreshold` has no default here, as it depends on the proxy style. */
const DEFAULTS = {
  mode: 'auto',
  proxyStyle: 'auto',
  dynamicThreshold: 8,
  searchThreshold: 100,
  maxContextLength: 8000,
  maxDetailTokens: 2000,
  directWarning: 20,
  directLimit: 40,
  instructionIn: 'instructions',
} satisfies SettingsConfig;

export type Settings = SettingsConfig & Required<Pick<SettingsConfig, keyof typeof DEFAULTS>>;

export function settingsOf(config: SettingsConfig): Settings {
  const keys = Object.keys(settingsShape) as (keyof SettingsConfig)[];
  const given = keys.filter((key) => config[key] !== undefined).map((key) => [key, config[key]]);
  return { ...DEFAULTS, ...Object.fromEntries(given) };
}
