import type { Command } from 'commander';
import { plural } from '../src/core/text.ts';
import { refreshSources } from '../src/gateway/sources.ts';
import { foldOf } from '../src/gateway/view.ts';
import { printWarnings } from './support/add.ts';
import type { Session } from './support/session.ts';

export const examples = ['refresh', 'refresh shop'];

export function define(command: Command, session: Session): void {
  command.argument('[source...]', 'default: every enabled source').action(async (names: string[]) => {
    const { out, io } = session;
    const gateway = await session.gateway();
    out.status('Refreshing…');
    const outcomes = await refreshSources(gateway, names, { signal: io.signal, onStatus: (text) => out.status(text) });
    const lens = gateway.lens();
    const { stage } = await foldOf(lens);

    const sources = outcomes.map((outcome) => {
      const { source } = outcome;
      if (outcome.error) return { source, ok: false, error: out.masked(outcome.error.toJSON()) };
      const toolCount = lens.catalog.tools.filter((tool) => tool.source === source).length;
      return { source, ok: true, toolCount, warnings: outcome.warnings };
    });
    for (const { source, error, warnings = [] } of sources) {
      printWarnings(
        session,
        warnings.map((warning) => `${source}: ${warning}`),
      );
      if (error) out.error({ ...error, message: `${source} keeps its old tools. ${error.message}` });
    }
    const error = sources.find((each) => each.error)?.error;
    if (error) session.fail({ code: 'source_failed' });
    await out.result({ ok: !error, sources, stage, error }, () =>
      sources
        .flatMap(({ source, toolCount }) =>
          toolCount === undefined ? [] : `Refreshed ${source}: ${plural(toolCount, 'tool')}.`,
        )
        .join('\n'),
    );
  });
}
