import { Command, CommanderError } from 'commander';
import { asToolfoldError, exitCodeOf, ToolfoldError } from '../../src/core/errors.ts';
import { VERSION } from '../../src/core/version.ts';
import type { Gateway } from '../../src/gateway/gateway.ts';
import { commandIndex } from '../../src/repl/commands.ts';
import { COMMANDS } from './commands.ts';
import { type Io, isInteractive } from './io.ts';
import { overview } from './overview.ts';
import type { Program } from './program.ts';
import { Session } from './session.ts';
import { beforeDashes, refuseMissingValues, unknownCommand, usageError } from './usage.ts';

export const PROGRAM: Program = {
  summaries: new Map(Array.from(COMMANDS, ([name, { summary }]) => [name, summary])),
  buildCommand,
  run,
};

/** Runs one command line and gives its exit code. The REPL and the TUI pass their own gateway, which stays open. */
export async function run(argv: readonly string[], io: Io, gateway?: Gateway): Promise<number> {
  const session = new Session(io, gateway);
  // Read ahead of the parser, so that the parser's own complaints are JSON too.
  session.out.isJson = beforeDashes(argv).includes('--json');
  try {
    await dispatch(argv, session);
    return session.exitCode;
  } catch (thrown) {
    const error = io.signal.aborted ? new ToolfoldError('cancelled', 'Interrupted.') : asToolfoldError(thrown);
    session.report(error);
    return exitCodeOf(error.code);
  } finally {
    await session.close();
  }
}

async function dispatch(argv: readonly string[], session: Session): Promise<void> {
  const at = commandIndex(argv);
  const [name, args] = [argv[at], argv.filter((_, index) => index !== at)];
  if (name === 'help' && args.length > 0) return dispatch([...args, '--help'], session);
  if (name === undefined && args.some((word) => ['--version', '-V', '-v'].includes(word)))
    return session.out.result({ version: VERSION }, () => VERSION);
  const isBare = name === undefined && args.every((word) => !word.startsWith('-') || word.startsWith('--workspace'));
  if (isBare && !session.shared && isInteractive(session.io)) return dispatch(['tui', ...args], session);
  if (name === undefined || name === 'help') return session.out.print(overview().trimEnd());

  const command = await buildCommand(name, session);
  refuseMissingValues(command, args);
  session.args = args;
  try {
    await command.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw usageError(command, error);
  }
}

/** Commander writes choices as JSON, which takes room and is not how they are typed. */
const plainChoices = (text: string) =>
  text.replace(/\((?:choices|default): .*\)$/, (extra) => extra.replaceAll('"', ''));

/** A command's parser, ready to run. Completion reads its options. */
export async function buildCommand(name: string, session: Session): Promise<Command> {
  const entry = COMMANDS.get(name);
  if (!entry) throw unknownCommand(name);
  const { define, examples } = await entry.load();
  const { stdout } = session.io;
  const command = new Command(`toolfold ${name}`)
    .description(entry.summary)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => session.io.stderr.write(text),
      outputError: () => undefined,
      getOutHelpWidth: () => stdout.columns ?? 100,
    })
    .configureHelp({ styleDescriptionText: plainChoices })
    .addHelpText('beforeAll', `Examples:\n${examples.map((line) => `  toolfold ${line}\n`).join('')}`);
  define(command, session, PROGRAM);
  return command
    .option('--workspace <dir>', 'the folder that holds toolfold.json')
    .option('--json', 'print one JSON value')
    .hook('preAction', () => {
      session.workspaceOption = command.opts<{ workspace?: string }>().workspace;
    });
}
