import * as z from 'zod/mini';
import { CLIENT_NAMES } from '../../core/clients.ts';
import { count, described, positiveCount } from './fields.ts';

export const LATEST_EDITION = 2;

export const MODES = ['auto', 'full', 'summary', 'list', 'search'] as const;

interface SettingRow {
  schema: z.ZodMiniType;
  default?: string | number | boolean;
  help: string;
}

/** The keys of toolfold.json that shape what a model gets. Validation, `config`, editors and the reference read this. */
const SETTINGS = {
  edition: {
    schema: z.literal([1, LATEST_EDITION]),
    default: 1,
    help: 'Which wording and proxy arguments the view uses. An upgrade never changes it; a new workspace has the newest.',
  },
  mode: { schema: z.enum(MODES), default: 'auto', help: 'Pins a stage. With auto, the number of tools chooses it.' },
  proxyStyle: {
    schema: z.enum(['auto', 'api', 'tool']),
    default: 'auto',
    help: 'Whether the proxy tools are named like call_api or call_tool. With auto, api when every source is OpenAPI.',
  },
  dynamicThreshold: { schema: count, default: 8, help: 'The most tools shown in FULL.' },
  listThreshold: {
    schema: count,
    help: 'The most tools shown in SUMMARY. Default 30 in api style, 40 in tool style.',
  },
  searchThreshold: { schema: count, default: 100, help: 'The most tools shown in LIST.' },
  tokenBudget: { schema: positiveCount, help: 'The catalog folds further until the view fits this many tokens.' },
  maxContextLength: {
    schema: z.int().check(z.gte(200)),
    default: 8000,
    help: 'The most characters of a result that a model gets.',
  },
  maxStoredBytes: {
    schema: positiveCount,
    default: 256 * 2 ** 20,
    help: 'The most bytes of results that are stored for `result_id`. The oldest go first.',
  },
  maxDetailTokens: { schema: z.int().check(z.gte(200)), default: 2000, help: 'The most tokens in a detail reply.' },
  directWarning: { schema: count, default: 20, help: 'More tools than this given directly is a warning.' },
  directLimit: { schema: count, default: 40, help: 'More tools than this given directly fails `check`.' },
  client: {
    schema: z.enum([...CLIENT_NAMES, 'none']),
    help: 'The MCP client that the view is fitted to. `--client` and the name that a client gives to `serve` win over it.',
  },
  scripts: { schema: z.boolean(), default: false, help: 'Gives the model run_script, to call many tools in one turn.' },
  instructionIn: {
    schema: z.enum(['instructions', 'tool']),
    default: 'instructions',
    help: "Where the instruction goes. tool puts it in a proxy tool's description, for clients that ignore instructions.",
  },
} satisfies Record<string, SettingRow>;

type Rows = typeof SETTINGS;
type KeyWithDefault = { [K in keyof Rows]: Rows[K] extends { default: unknown } ? K : never }[keyof Rows];

const rows = Object.entries<SettingRow>(SETTINGS);

export const settingsShape = Object.fromEntries(
  rows.map(([key, row]) => [key, described(row.schema, row.help, row.default)]),
) as { [K in keyof Rows]: z.ZodMiniOptional<Rows[K]['schema']> };

/** The settings as toolfold.json holds them. */
export type SettingsConfig = z.infer<z.ZodMiniObject<typeof settingsShape>>;

/** The settings with their defaults filled in. */
export type Settings = SettingsConfig & Required<Pick<SettingsConfig, KeyWithDefault>>;

export function settingsOf(config: SettingsConfig): Settings {
  const values = rows.map(([key, row]) => [key, config[key as keyof Rows] ?? row.default]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
