import fs from 'node:fs';
import path from 'node:path';

export interface Candidate {
  /** The whole word, unquoted. */
  word: string;
  description?: string;
}

/** More must follow these, so no space does. */
export const isUnfinished = (word: string): boolean => /[=/.]$/.test(word);

export const plain = (words: Iterable<string>): Candidate[] => Array.from(words, (word) => ({ word }));

/** The entries of the folder that `typed` is in. */
export function files(typed: string, cwd: string): Candidate[] {
  const folder = /^.*[\\/]/s.exec(typed)?.[0] ?? '';
  try {
    return fs
      .readdirSync(path.resolve(cwd, folder), { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.') || typed.startsWith(`${folder}.`))
      .map((entry) => ({ word: `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}` }));
  } catch {
    return [];
  }
}

/** What every word starts with. */
export function commonStart(words: readonly string[]): string {
  let start = words[0] ?? '';
  for (const word of words) while (!word.startsWith(start)) start = start.slice(0, -1);
  return start.replace(/[\ud800-\udbff]$/, '');
}
