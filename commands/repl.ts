import type { Command } from 'commander';
import { Interpreter } from '../src/repl/interpreter.ts';
import { runPrompt } from '../src/repl/prompt.ts';
import { runScript } from '../src/repl/script.ts';
import { loadCounter } from '../src/view/tokens.ts';
import { commandsOn } from './support/interactive.ts';
import { clientOption, type ScopeFlags } from './support/options.ts';
import type { Program } from './support/program.ts';
import type { Session } from './support/session.ts';

export const examples = ['repl', 'repl < script.txt', `repl <<< 'search_tools {"query": "refund"}'`];

export function define(command: Command, session: Session, program: Program): void {
  command.addOption(clientOption()).action(async ({ client }: ScopeFlags) => {
    const { io } = session;
    const gateway = await session.gateway({ create: true, resident: true, settings: client && { client } });
    const interpreter = new Interpreter(gateway, commandsOn(session, gateway, program), async (text) =>
      (await loadCounter())(text),
    );
    if (io.stdin.isTTY) await runPrompt(interpreter, io, await session.out.style());
    else session.exitCode = await runScript(interpreter, io);
  });
}
