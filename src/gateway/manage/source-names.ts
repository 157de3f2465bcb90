import { ToolfoldError } from '../../core/errors.ts';
import { SOURCE_NAME } from '../../sources/config.ts';

/** Turns a title or a file's name into a source's name. */
export function sourceNameFrom(text: string, fallback: string): string {
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}|['’]s\b/gu, '')
      .toLowerCase()
      .match(/[a-z][a-z0-9]*/g) ?? [];
  const telling = words.filter((word) => !/^(?:api|rest|openapi|swagger|the|v\d+)$/.test(word));
  return telling.slice(0, 2).join('_').slice(0, 24) || fallback;
}

export function checkSourceName(name: string, owner = 'source'): void {
  if (SOURCE_NAME.test(name)) return;
  const hint = `Use a letter, then up to 39 letters, digits, _ or -, such as ${sourceNameFrom(name, 'shop')}.`;
  throw new ToolfoldError('usage', `${JSON.stringify(name)} cannot be a ${owner}'s name.`, { hint });
}
