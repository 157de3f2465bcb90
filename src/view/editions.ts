import type { Catalog } from '../catalog/catalog.ts';

/** A part of a view or a reply that came with an edition. Without `since` every edition has it. */
export interface Editioned {
  since?: number;
}

/** A text, or by edition the text from that edition on: `{ 2: 'Split phrasings with |' }` is nothing in edition 1. */
export type Wording = string | Record<number, string>;

export const inEdition = ({ settings }: Catalog, { since = 1 }: Editioned): boolean => since <= settings.edition;

export function textOf(catalog: Catalog, wording: Wording = {}): string | undefined {
  if (typeof wording === 'string') return wording;
  return Object.entries(wording).findLast(([since]) => inEdition(catalog, { since: Number(since) }))?.[1];
}
