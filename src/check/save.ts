import fs from 'node:fs';
import path from 'node:path';
import { messageOf, ToolfoldError } from '../core/errors.ts';

/** Writes a snapshot or a report in place, as CI may have mounted or opened the file. */
export function save(file: string, text: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  } catch (cause) {
    const hint = 'Check the path and its permissions.';
    throw new ToolfoldError('invalid_file', `Cannot write ${file}: ${messageOf(cause)}`, { hint, cause });
  }
}
