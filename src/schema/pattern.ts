const SLASHED = /^\/(\^.*\$)\/g?$/s;
/** An escape, with the hyphen after it if it is a class such as `\w`. */
const ESCAPE = /\\(?:([dsw])-|(.))/gis;
const MEANINGFUL_ESCAPE = /[A-Za-z0-9^$\\.*+?()[\]{}|/]/;

function compiles(pattern: string): boolean {
  try {
    // Validators differ on the Unicode flag, so a pattern must suit both kinds.
    return Boolean(new RegExp(pattern, 'u') && new RegExp(pattern));
  } catch {
    return false;
  }
}

/** Rewrites `\_`, `\-` and `[\w-.]`, which other languages allow, to mean the same under the Unicode flag. */
const strictlyEscaped = (pattern: string): string =>
  pattern.replace(ESCAPE, (whole, shorthand: string | undefined, character: string) => {
    if (shorthand) return `\\${shorthand}\\x2d`;
    if (MEANINGFUL_ESCAPE.test(character)) return whole;
    return character === '-' ? '\\x2d' : character;
  });

/** The pattern in a form that JavaScript compiles, if there is one. */
export function usablePattern(pattern: unknown): string | undefined {
  if (typeof pattern !== 'string') return undefined;
  const bare = pattern.replace(SLASHED, '$1');
  if (compiles(bare)) return bare;
  const fixed = strictlyEscaped(bare);
  return compiles(fixed) ? fixed : undefined;
}
