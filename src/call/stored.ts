import { randomBytes } from 'node:crypto';
import { ToolfoldError } from '../core/errors.ts';
import { hashOf } from '../core/hash.ts';
import { parseJson, stringifyJson } from '../core/json.ts';
import type { StateStore } from '../core/stores.ts';
import type { Policy } from '../core/tool.ts';
import type { Caller } from './types.ts';

const KEPT_MINUTES = 30;

/** A whole result that a model was given only part of, and the limits that it is read under. */
export interface StoredResult {
  value: unknown;
  truncate?: Policy['resultTruncate'];
}

const keyOf = ({ tenant, run }: Caller, id: string) => `result/${hashOf(JSON.stringify([tenant, run, id]), 32)}`;

export const newResultId = (): string => `r${randomBytes(6).toString('hex')}`;

/** It is kept as text, so that long integers keep their digits in any store. */
export const storeResult = (state: StateStore, caller: Caller, id: string, result: StoredResult): Promise<void> =>
  state.set(keyOf(caller, id), stringifyJson(result), KEPT_MINUTES * 60_000);

/** Another caller's result is as absent as one that has expired. */
export async function loadResult(state: StateStore, caller: Caller, id: string): Promise<StoredResult> {
  const text = await state.get<string>(keyOf(caller, id));
  if (text !== undefined) return parseJson(text) as StoredResult;
  throw new ToolfoldError('not_found', `No stored result has that id. A result is kept for ${KEPT_MINUTES} minutes.`, {
    hint: 'Check the id, or call the tool again if that is safe.',
  });
}
