import type { Command } from 'commander';
import type { Session } from './support/session.ts';
import { switchSource } from './support/switch-source.ts';

export const examples = ['disable shop'];

export function define(command: Command, session: Session): void {
  command.argument('<source>', "the source's name").action((source: string) => switchSource(session, source, false));
}
