import { randomBytes } from 'node:crypto';
import { isObject, type JsonObject } from '../core/json.ts';
import { hasReference, MASK } from '../core/secrets.ts';
import type { Config } from './config/config.ts';
import { SECRETS_DIR } from './layout.ts';

const SECRET_NAME =
  /(?:token|secret|passw(?:or)?d|pass|pwd|credentials?|key|auth|authorization|cookie|signature|sig|session|dsn|(?:^|[-_])pat)$/i;
/** The prefixes that well-known issuers give their tokens, and a JSON Web Token. */
const SECRET_VALUE =
  /^(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|ntn_|eyJ)[\w.-]{12,}$/;
const SCHEME = /^(?:Bearer|Basic|Token) +/i;

/** Keys of toolfold.json whose own value is a credential, and those that hold a map of named values. */
const CREDENTIAL_KEYS = new Set(['token', 'password', 'value', 'clientSecret', 'apiKey']);
const NAMED_VALUES = new Set(['headers', 'env']);
/** Keys that hold a tool's own data, where a reference would not be resolved. */
const DATA_KEYS = new Set(['fixed', 'fallback', 'checks']);

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** Takes a literal secret, and gives the text to put in its place. */
type Move = (secret: string) => string;

function inUrl(url: string, move: Move): string {
  if (!/^[a-z][\w+.-]*:\/\//i.test(url)) return url;
  return url
    .replace(/^([^/]+\/\/[^/:@]*:)([^/]+)(?=@)/, (_, start: string, password: string) => start + move(password))
    .replace(/([?&]([^=&#]+)=)([^&#]+)/g, (pair, start: string, name: string, value: string) =>
      isSecretName(name) ? start + move(value) : pair,
    );
}

function inNamedValue(name: string, value: string, move: Move): string {
  const scheme = SCHEME.exec(value)?.[0] ?? '';
  const isSecret = scheme !== '' || isSecretName(name) || SECRET_VALUE.test(value);
  return isSecret ? scheme + move(value.slice(scheme.length)) : inUrl(value, move);
}

/** Finds `--token x`, `--token=x`, `TOKEN=x` and `Authorization: x` among a command's arguments. */
export function replaceSecretsInArguments(args: readonly string[], move: Move): string[] {
  return args.map((arg, index) => {
    const [, start, name, value] = /^(([\w-]+)(?:=|:(?!\/\/) *))(.+)$/s.exec(arg) ?? [];
    if (start && name && value) return start + inNamedValue(name, value, move);
    const flag = /^--([\w-]+)$/.exec(args[index - 1] ?? '')?.[1];
    return inNamedValue(flag && !arg.startsWith('-') ? flag : '', arg, move);
  });
}

function replaceSecrets(section: JsonObject, parent: string, move: Move): void {
  for (const [key, value] of Object.entries(section)) {
    if (typeof value === 'string') {
      if (NAMED_VALUES.has(parent)) section[key] = inNamedValue(key, value, move);
      else section[key] = CREDENTIAL_KEYS.has(key) ? move(value) : inUrl(value, move);
    } else if (key === 'args' && Array.isArray(value)) section[key] = replaceSecretsInArguments(value, move);
    else if (Array.isArray(value)) for (const item of value.filter(isObject)) replaceSecrets(item, key, move);
    else if (isObject(value) && !DATA_KEYS.has(key)) replaceSecrets(value, key, move);
  }
}

/** Every literal credential in a part of toolfold.json, so that it can be masked before it has moved. */
export function literalSecrets(section: object): string[] {
  return [...moveSecrets(structuredClone(section)).values()];
}

/** A copy of a part of toolfold.json that is safe to print, even if a person typed a credential into the file. */
export function withSecretsMasked<T extends JsonObject>(section: T): T {
  const copy = structuredClone(section);
  replaceSecrets(copy, '', (secret) => (hasReference(secret) ? secret : MASK));
  return copy;
}

/** Replaces each literal credential with a reference to a file, and gives the content of those files by path. */
export function moveSecrets(config: Partial<Config>): Map<string, string> {
  const files = new Map<string, string>();
  replaceSecrets(config, '', (secret) => {
    if (secret === '' || hasReference(secret)) return secret;
    // The name is committed, so it is random: a hash of the secret would let a short one be guessed.
    const file = `${SECRETS_DIR}/${randomBytes(6).toString('hex')}`;
    files.set(file, secret);
    return `\${file:${file}}`;
  });
  return files;
}
