import { ToolfoldError } from '../../core/errors.ts';
import { LIMIT_KEYS, type StateStore } from '../../core/stores.ts';
import { waitText } from './wait.ts';

/**
 * Takes one call's share of `perSecond`, in bursts of up to a second's worth. Gives 0, or the wait until there is a share.
 * The state is one number: the time at which all that was taken will have been earned back.
 */
export async function takeShare(state: StateStore, key: string, perSecond: number): Promise<number> {
  const costMs = 1000 / perSecond;
  const burstMs = Math.max(1000, costMs);
  let waitMs = 0;
  let now: number | undefined;
  const take = (repaid = 0) => {
    // Read under the store's lock, and kept for when the change is replayed.
    now ??= Date.now();
    const next = Math.max(repaid, now) + costMs;
    waitMs = Math.max(0, Math.round(next - now - burstMs));
    return waitMs > 0 ? repaid : next;
  };
  // The rate is in the key, so that a debt run up under an old one does not outlive it.
  await state.update<number>(`${LIMIT_KEYS}rate/${perSecond}/${key}`, take, burstMs + 1000);
  return waitMs;
}

export const rateLimited = (name: string, perSecond: number, retryAfterMs: number): ToolfoldError =>
  new ToolfoldError('rate_limited', `${name} is over its rate limit of ${perSecond} a second. Nothing was sent.`, {
    hint: `Try again in ${waitText(retryAfterMs)}. The limit is rateLimit in toolfold.json.`,
    delivery: 'not-sent',
    retryAfterMs,
  });
