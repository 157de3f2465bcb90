import * as z from 'zod/mini';
import { authSchema } from './auth.ts';
import { described, textMap, texts } from './fields.ts';
import { overrideSchema } from './override.ts';
import { policySchema } from './policy.ts';

const common = {
  description: described(z.string(), 'What the source is for, in a few words. A model reads this in SEARCH.'),
  prefix: described(z.string(), "Starts each tool's name. Default: the source's name."),
  enabled: z.optional(z.boolean()),
  allow: described(texts, 'Globs. When there are any, only tools that match one are visible.'),
  deny: described(texts, 'Globs. Tools that match one are hidden, whatever allow says.'),
  policy: z.optional(policySchema),
  defaults: described(overrideSchema, 'Overrides for every tool of the source.'),
  tools: described(z.record(z.string(), overrideSchema), 'Overrides by remote name or glob.'),
  perRun: described(z.boolean(), 'Gives each run a connection of its own, closed with it.'),
  snapshot: described(z.string().check(z.regex(/^[0-9a-f]+$/)), 'Which file in .toolfold/catalog holds its tools.'),
};

const credentials = {
  headers: described(textMap, 'Sent with every request. A value can hold ${NAME} or ${file:PATH}.'),
  auth: z.optional(authSchema),
};

const openapi = z.strictObject({
  kind: z.literal('openapi'),
  location: z.string(),
  baseUrl: described(z.string(), "Replaces the document's server URL, base path included."),
  serverVariables: described(textMap, "Values for the variables in the document's server URL."),
  allowOrigins: described(texts, 'Other origins that the document may refer to.'),
  strict: described(z.boolean(), 'Refuses a document that breaks the specification.'),
  ...credentials,
  ...common,
});

const mcp = z.strictObject({
  kind: z.literal('mcp'),
  url: z.optional(z.string()),
  command: z.optional(z.string()),
  args: z.optional(texts),
  env: z.optional(textMap),
  cwd: described(z.string(), 'Where the server starts, relative to the workspace.'),
  keepAlive: described(z.boolean(), 'Keeps the connection open between commands.'),
  ...credentials,
  ...common,
});

const declared = z.strictObject({
  kind: z.literal('declared'),
  paths: described(texts, 'Files and folders of tools, relative to the workspace.'),
  omit: described(texts, 'Names, with any @version, that the files declare and the source leaves out.'),
  ...common,
});

const skill = z.strictObject({
  kind: z.literal('skill'),
  paths: described(texts, 'Files and folders of skills, relative to the workspace.'),
  omit: described(texts, 'Names, with any @version, that the files declare and the source leaves out.'),
  ...common,
});

export const sourceSchema = z.discriminatedUnion('kind', [openapi, mcp, declared, skill]);

export type SourceConfig = z.infer<typeof sourceSchema>;
export type SourceKind = SourceConfig['kind'];
export type SourceConfigOf<K extends SourceKind> = Extract<SourceConfig, { kind: K }>;

/** Safe in a file name on every system, and as the start of a tool's name. */
export const SOURCE_NAME = /^[A-Za-z][A-Za-z0-9_-]{0,39}$/;

/** Where a source's tools come from, as one line. */
export function locationOf(config: SourceConfig): string {
  if (config.kind === 'openapi') return config.location;
  if (config.kind === 'mcp') return config.url ?? [config.command, ...(config.args ?? [])].join(' ');
  return config.paths?.join(', ') ?? '';
}
