import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { decodeText, readText } from '../../src/core/files.ts';
import type { Session } from './session.ts';

/** The text of a file that the person named, or of standard input for `-`. */
export async function readInput(session: Session, file: string): Promise<string> {
  if (file !== '-') return readText(session.resolve(file));
  return decodeText(await buffer(addAbortSignal(session.io.signal, session.io.stdin)), 'Standard input');
}

export const canAsk = ({ io }: Session): boolean => io.stdin.isTTY === true && io.stderr.isTTY === true;

/** Asks the person at the terminal for a line. Check `canAsk` first. */
export async function askLine(session: Session, question: string): Promise<string> {
  const { stdin, stderr, signal } = session.io;
  const { createInterface } = await import('node:readline/promises');
  session.out.status(undefined);
  const lines = createInterface({ input: stdin, output: stderr });
  // Ctrl-C and Ctrl-D close the interface, and would leave the question unanswered for ever.
  const closed = new AbortController();
  lines.once('close', () => closed.abort());
  try {
    return await lines.question(`${question} `, { signal: AbortSignal.any([signal, closed.signal]) });
  } finally {
    lines.close();
  }
}

/** False where there is no terminal to ask on. */
export async function askYesNo(session: Session, question: string): Promise<boolean> {
  return canAsk(session) && /^y(es)?$/i.test((await askLine(session, `${question} [y/N]`)).trim());
}
