import { ToolfoldError } from '../core/errors.ts';
import type { Snapshot } from '../core/snapshot.ts';
import type { ToolDefinition, ToolSummary } from '../core/tool.ts';
import type { FileSourceConfig } from './config.ts';
import { type FileBinding, filesAt, type LocalFile, localFile, versionedName, whileUnchanged } from './local-files.ts';
import type { Invocation, SourceContext } from './source.ts';

// What sources made of the user's own files have in common: declared tools, and skills.

type FileSourceContext = SourceContext<FileSourceConfig>;
type Warn = (text: string) => void;

export interface Declaration {
  summary: ToolSummary;
  definition: ToolDefinition;
  /** The file that declares it, or whatever else a message should name. */
  origin: string;
}

export interface FileFormat<T extends Declaration> {
  /** Whether a file in a folder is read. */
  takes(name: string): boolean;
  read(file: LocalFile, warn: Warn): Promise<T[]>;
  /** The error for a path that holds nothing. */
  nothingIn(stored: string): ToolfoldError;
}

/** Tools of one name can stand side by side only when each has a version of its own. */
const areTwins = ({ summary: a }: Declaration, { summary: b }: Declaration) =>
  a.remoteName === b.remoteName && (!a.version || !b.version || a.version === b.version);

/** A twin within one path is refused. One from a later path replaces the earlier. */
export async function readAll<T extends Declaration>(
  context: FileSourceContext,
  format: FileFormat<T>,
  warn: Warn,
): Promise<T[]> {
  const byName = new Map<string, T[]>();
  for (const stored of context.config.paths ?? []) {
    const files = filesAt(context.dir, stored, format.takes);
    const found = new Set((await Promise.all(files.map((file) => format.read(file, warn)))).flat());
    if (found.size === 0) throw format.nothingIn(stored);
    for (const each of found) {
      const { origin, summary } = each;
      const namesakes = byName.get(summary.remoteName) ?? [];
      for (const twin of namesakes.filter((other) => areTwins(each, other))) {
        if (found.has(twin)) throw declaredTwice(each, twin);
        if (twin.origin !== origin)
          warn(`${versionedName(twin.summary)} of ${origin} replaces that of ${twin.origin}.`);
      }
      byName.set(summary.remoteName, [...namesakes.filter((other) => !areTwins(each, other)), each]);
    }
  }
  const omitted = new Set(context.config.omit);
  return [...byName.values()].flat().filter(({ summary }) => !omitted.has(versionedName(summary)));
}

function declaredTwice({ origin, summary }: Declaration, twin: Declaration): ToolfoldError {
  const where = twin.origin === origin ? 'twice' : `in ${twin.origin} too`;
  return new ToolfoldError('invalid_file', `${origin}: ${summary.remoteName} is declared ${where}.`, {
    hint: 'Rename one of them, or give each a "version" of its own.',
  });
}

export const fileOf = (definition: ToolDefinition): string | undefined =>
  (definition.binding as FileBinding | undefined)?.file;

/** What the pipeline judges a call by. A file that now says otherwise must not run under the old verdict. */
const termsOf = ({ risk, idempotent, uses }: ToolSummary, { routes }: ToolDefinition) =>
  JSON.stringify([risk, idempotent, uses, routes?.length]);

/** Gives the function that finds a called tool in the file that declares it, as that file is now. */
export function finder<T extends Declaration>(context: FileSourceContext, format: FileFormat<T>, snapshot: Snapshot) {
  const byName = <V>(items: readonly V[], summaryOf: (item: V) => ToolSummary) =>
    new Map(items.map((item) => [versionedName(summaryOf(item)), item]));
  const saved = byName(snapshot.tools, (summary) => summary);
  const read = whileUnchanged(async (file) =>
    byName(await format.read(file, () => undefined), ({ summary }) => summary),
  );

  return async ({ tool, definition }: Invocation): Promise<T> => {
    const [name, file = ''] = [versionedName(tool), fileOf(definition)];
    const found = (await read(localFile(context.dir, file))).get(name);
    if (found && termsOf(found.summary, found.definition) === termsOf(saved.get(name) ?? tool, definition))
      return found;
    throw new ToolfoldError('invalid_file', `${name} has changed in ${file} since it was added.`, {
      hint: `Run \`toolfold refresh ${context.name}\`.`,
      delivery: 'not-sent',
    });
  };
}
