import type { Command } from 'commander';
import { defineAddFiles } from './add/files.ts';
import type { Session } from './support/session.ts';

export const examples = ['add-skills skills/', 'add-skills shelf-report.yaml --name reports --append'];

export const define = (command: Command, session: Session): void => defineAddFiles(command, session, 'skill', 'skills');
