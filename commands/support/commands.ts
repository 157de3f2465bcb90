import type { Command } from 'commander';
import type { Session } from './session.ts';

/** What each file in commands/ exports. */
export interface CommandModule {
  /** Lines without the leading `toolfold`. Its help starts with them. */
  examples: string[];
  define(command: Command, session: Session): void;
}

interface Entry {
  summary: string;
  load(): Promise<CommandModule>;
}

const entry = (summary: string, load: Entry['load']): Entry => ({ summary, load });

/** Every command, under its heading in the help. Only the one that runs is loaded. */
export const SECTIONS: Record<string, Record<string, Entry>> = {
  'Add and manage sources': {
    remove: entry('Remove a source', () => import('../remove.ts')),
  },
  'See what the model sees': {
    search: entry('Find tools by what they do', () => import('../search.ts')),
  },
  'Call tools': {
    call: entry('Call a tool', () => import('../call.ts')),
  },
  'Govern and check': {},
  'Serve agents': {},
  'Work interactively': {},
};

export const COMMANDS = new Map(Object.values(SECTIONS).flatMap((section) => Object.entries(section)));
