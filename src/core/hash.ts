import { createHash } from 'node:crypto';

/** The first `length` hex digits of the SHA-256. */
export const hashOf = (content: string | Uint8Array, length = 16): string =>
  createHash('sha256').update(content).digest('hex').slice(0, length);

/**
 * Sixteen hex digits from two multiplicative hashes, the last eight being FNV-1a. For short text that nobody picks in
 * order to collide, on paths where loading `node:crypto` would be a tenth of the command's time.
 */
export function quickHashOf(text: string): string {
  let [high, low] = [0x9e3779b9, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ (high >>> 15) ^ text.charCodeAt(at), 0x85ebca6b);
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}
