import type { Readable, Writable } from 'node:stream';
import type { Command } from 'commander';
import type { ToolfoldError } from '../core/errors.ts';

/** What one line may touch. */
export interface LineIo {
  stdin: Readable & { isTTY?: boolean };
  stdout: Writable & { isTTY?: boolean; columns?: number };
  stderr: Writable & { isTTY?: boolean };
  signal: AbortSignal;
}

/** What completion needs to know of the subcommands. */
export interface Grammar {
  /** By the command's name. */
  summaries: ReadonlyMap<string, string>;
  parserOf(name: string): Promise<Command>;
  /** Where relative paths start. */
  cwd: string;
}

/** The subcommands. They are a layer above, so they are handed in. */
export interface Commands extends Grammar {
  /** Runs one on the gateway that stays open, and gives its exit code. */
  run(argv: readonly string[], io: LineIo): Promise<number>;
  /** Prints an error as a command would. */
  report(error: ToolfoldError, io: LineIo): void;
}

/** Where the subcommand's name stands among the words, or -1. */
export const commandIndex = (argv: readonly string[]): number =>
  argv.findIndex((word, index) => !word.startsWith('-') && argv[index - 1] !== '--workspace');
