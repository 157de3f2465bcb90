import { fileURLToPath } from 'node:url';
import { InvalidArgumentError } from 'commander';
import { ToolfoldError } from '../../src/core/errors.ts';
import { isRemote } from '../../src/sources/location.ts';

export function httpAddress(text: string): string {
  // One that holds a reference is checked when that is resolved.
  if ((isRemote(text) && URL.canParse(text)) || text.includes('${')) return text;
  throw new InvalidArgumentError('Give a whole URL that starts with https:// or http://.');
}

/** A source is read again at each refresh, so it needs a place that lasts. */
export function locationOf(text: string, stored: (file: string) => string): string {
  if (isRemote(text)) return text;
  if (/^file:\/\//i.test(text) && URL.canParse(text)) return stored(fileURLToPath(text));
  if (text === '-' || /^\/dev\/(?:stdin$|fd\/)/.test(text)) {
    throw new ToolfoldError('usage', 'A document cannot come from a pipe, as `refresh` reads it again.', {
      hint: 'Save it as a file and name that, or give its URL.',
    });
  }
  if (!/^[a-z][\w+.-]+:\/\/|^(?:localhost|[\d.]+):\d+\//i.test(text)) return stored(text);
  throw new ToolfoldError('usage', `${text} is neither a file nor an HTTP address.`, {
    hint: 'Start a URL with https:// or http://.',
  });
}
