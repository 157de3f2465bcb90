import type { ReadStream, WriteStream } from 'node:tty';
import type { Command } from 'commander';
import { ToolfoldError } from '../src/core/errors.ts';
import { Analyst } from '../src/tui/analyst/analyst.ts';
import { commandsOn } from './support/interactive.ts';
import { isInteractive } from './support/io.ts';
import { clientOption, type ScopeFlags } from './support/options.ts';
import type { Program } from './support/program.ts';
import type { Session } from './support/session.ts';
import { withHeavyAside } from './tui/aside.ts';

export const examples = ['tui', 'tui --workspace ../agent'];

export function define(command: Command, session: Session, program: Program): void {
  command.addOption(clientOption()).action(async ({ client }: ScopeFlags) => {
    const { stdin, stdout, env, signal } = session.io;
    if (!isInteractive(session.io)) {
      const hint = 'In a script, use `toolfold render-instruction`, or pipe lines to `toolfold repl`.';
      throw new ToolfoldError('usage', 'tui needs a terminal that can move its cursor, for input and output.', {
        hint,
      });
    }
    const gateway = await session.gateway({ create: true, resident: true, settings: client && { client } });
    // Its thread works while Ink loads.
    const analyst = new Analyst(gateway);
    try {
      const { runTui } = await import('../src/tui/tui.tsx');
      signal.throwIfAborted();
      const streams = { stdin: stdin as ReadStream, stdout: stdout as WriteStream };
      const commands = withHeavyAside(commandsOn(session, gateway, program), gateway, session.io);
      await runTui({
        ...streams,
        signal,
        gateway,
        analyst,
        commands,
        hasColor: !env.NO_COLOR && env.FORCE_COLOR !== '0',
      });
    } finally {
      await analyst.close();
    }
  });
}
