import type { Command } from 'commander';
import { removeSource } from '../src/gateway/sources.ts';
import type { Session } from './support/session.ts';

export const examples = ['remove shop'];

export function define(command: Command, session: Session): void {
  command.argument('<source>', "the source's name").action(async (source: string) => {
    await removeSource(await session.gateway(), source);
    await session.out.result({ ok: true, source }, () => `Removed ${source}.`);
  });
}
