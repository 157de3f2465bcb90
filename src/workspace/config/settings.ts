import type { SettingsConfig } from './settings-shape.ts';

export type { SettingsConfig };

export const MODES = ['auto', 'full', 'summary', 'list', 'search'] as const;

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

/** The default of `listThreshold` depends on the proxy style. */
const WITHOUT_DEFAULT = ['listThreshold', 'tokenBudget'] as const;

export type Settings = SettingsConfig & Required<Pick<SettingsConfig, keyof typeof DEFAULTS>>;

export function settingsOf(config: SettingsConfig): Settings {
  const keys = [...Object.keys(DEFAULTS), ...WITHOUT_DEFAULT] as (keyof SettingsConfig)[];
  const given = keys.filter((key) => config[key] !== undefined).map((key) => [key, config[key]]);
  return { ...DEFAULTS, ...Object.fromEntries(given) };
}
