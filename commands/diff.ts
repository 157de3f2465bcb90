import type { Command } from 'commander';
import { effectOf, previewRefresh } from '../src/check/diff/diff.ts';
import type { SchemaChange } from '../src/check/diff/schema-changes.ts';
import { type SourceDiff, sizeOf } from '../src/check/diff/source-diff.ts';
import { countsText, effectText, entriesOf, excerpts, tagOf } from '../src/check/diff/text.ts';
import { revealed } from '../src/check/hidden.ts';
import { lapsedRules } from '../src/check/lint/unused-rules.ts';
import { someOf } from '../src/check/report/lines.ts';
import { paintChange } from '../src/check/report/terminal.ts';
import { printWarnings } from './add/add.ts';
import type { Colors } from './support/output.ts';
import type { Session } from './support/session.ts';

export const examples = ['diff', 'diff shop --verbose', 'diff --json | jq .breaking'];

const MOST_LINES_A_TOOL = 12;

function changeLines({ text, breaking, before, after }: SchemaChange, verbose: boolean): string[] {
  if (before === undefined || after === undefined) return [breaking ? `${text} (breaking)` : text];
  const [was, is] = verbose ? [before, after] : excerpts(before, after);
  return [`${text}:`, `- ${was}`, `+ ${is}`];
}

function describe(diff: SourceDiff & { source: string }, style: Colors, verbose: boolean): string {
  const detail = (changes: SchemaChange[], indent: string) =>
    someOf(
      changes.flatMap((change) => changeLines(change, verbose)),
      verbose ? Infinity : MOST_LINES_A_TOOL,
    ).map((line) => indent + (/^[+-] /.test(line) ? `  ${paintChange(line, style)}` : line));
  const tools = entriesOf(diff).flatMap((entry) => {
    const summary = entry.mark === '~' || entry.summary === '' ? '' : `  ${style.dim(revealed(entry.summary))}`;
    const name = paintChange(revealed(`${entry.mark} ${entry.name}`), style);
    return [`  ${name}${style.bold(tagOf(entry))}${summary}`, ...detail(entry.changes, '      ')];
  });
  return [`${style.bold(diff.source)}: ${countsText(diff)}`, ...detail(diff.changes, '  '), ...tools].join('\n');
}

export function define(command: Command, session: Session): void {
  command
    .argument('[source...]', 'default: every enabled source')
    .option('--verbose', 'show every change, and whole descriptions')
    .action(async (names: string[], { verbose = false }: { verbose?: boolean }) => {
      const { out, io } = session;
      const gateway = await session.gateway();
      out.status('Asking the sources…');
      const progress = { signal: io.signal, onStatus: (text: string) => out.status(text) };
      const { sources, after } = await previewRefresh(gateway, names, progress);
      const effect = await effectOf(gateway.scoped(), after);

      const failures = sources.filter((each) => !each.ok);
      for (const { source, error } of failures)
        out.error({ ...error, message: `${source} was not compared. ${error.message}` });
      if (failures.length > 0) session.fail({ code: 'source_failed' });
      const diffs = sources.filter((each) => each.ok);
      const warnings = diffs.flatMap(({ source }) => lapsedRules(gateway.scoped().catalog, after.catalog, source));
      printWarnings(session, warnings);
      const changed = diffs.some((diff) => sizeOf(diff) > 0);
      const breaking = diffs.some((diff) => entriesOf(diff).some((entry) => entry.breaking));
      const json = {
        ok: failures.length === 0,
        changed,
        breaking,
        sources,
        ...effect,
        warnings,
        error: failures[0]?.error,
      };
      await out.result(json, (style) => {
        const described = diffs.map((diff) => describe(diff, style, verbose));
        if (!changed) return sources.length > 0 ? described.join('\n') : 'No source is enabled.';
        const closing = `${effect ? `${effectText(effect)}\n` : ''}Nothing was saved. \`toolfold refresh\` accepts these changes.`;
        return [...described, closing].join('\n\n');
      });
    });
}
