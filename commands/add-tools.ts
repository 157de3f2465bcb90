import type { Command } from 'commander';
import { defineAddFiles } from './add/files.ts';
import type { Session } from './support/session.ts';

export const examples = [
  'add-tools tools/local.js',
  'add-tools tools/ --name library',
  'add-tools one-more.yaml --name library --append',
  'add-tools saved-tools-list.json --name depot',
];

export const define = (command: Command, session: Session): void =>
  defineAddFiles(command, session, 'declared', 'tools');
