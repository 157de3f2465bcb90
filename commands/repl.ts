import type { Command } from 'commander';
import { Interpreter } from '../src/repl/interpreter.ts';
import { runPrompt } from '../src/repl/prompt.ts';
import { runScript } from '../src/repl/script.ts';
import { loadCounter } from '../src/view/tokens.ts';
import { dialogue } from './call/ask.ts';
import { commandsOn, lineSession } from './support/interactive.ts';
import type { Session } from './support/session.ts';

export const examples = ['repl', 'repl < script.txt'];

export function define(command: Command, session: Session): void {
  command.action(async () => {
    const { io } = session;
    const gateway = await session.gateway({ create: true, resident: true });
    const interpreter = new Interpreter(gateway, commandsOn(session, gateway), async (text) =>
      (await loadCounter())(text),
    );
    if (!io.stdin.isTTY) {
      session.exitCode = await runScript(interpreter, io);
      return;
    }
    await runPrompt(interpreter, io, {
      style: await session.out.style(),
      asking: (line) => {
        const { confirm, onInput } = dialogue(lineSession(session, gateway, line), false);
        return { confirm, onInput };
      },
    });
  });
}
