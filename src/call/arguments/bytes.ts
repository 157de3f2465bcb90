import { isUtf8 } from 'node:buffer';
import type { ArgumentSchema } from './place.ts';

export interface Bytes {
  bytes: Uint8Array;
  mediaType?: string;
  name?: string;
}

/**
 * Bytes in the form that their place takes: a file, base64 or text. `isRaw` says that the place is in the body of an
 * HTTP request, which can carry a file even where its schema says nothing.
 */
export async function bytesFor(place: ArgumentSchema, { bytes, mediaType, name }: Bytes, isRaw: boolean) {
  const form = place.binary ?? (isRaw ? 'bytes' : place.mentions(/base-?64/i) ? 'base64' : undefined);
  if (form !== 'bytes') return Buffer.from(bytes).toString(form ?? (isUtf8(bytes) ? 'utf8' : 'base64'));
  const type = mediaType || (await import('mime/lite')).default.getType(name ?? '') || '';
  return new File([bytes], name ?? 'file', { type });
}
