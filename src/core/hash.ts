import { createHash } from 'node:crypto';

/** The first `length` hex digits of the SHA-256. */
export const hashOf = (content: string | Uint8Array, length = 16): string =>
  createHash('sha256').update(content).digest('hex').slice(0, length);
