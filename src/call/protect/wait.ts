import { setTimeout as delay } from 'node:timers/promises';
import { cancellation } from './deadline.ts';

export const wait = (ms: number, signal: AbortSignal | undefined): Promise<void> =>
  delay(ms, undefined, { signal }).catch(() => Promise.reject(cancellation()));

export const waitText = (ms: number): string => (ms < 1000 ? `${Math.ceil(ms)} ms` : `${Math.ceil(ms / 1000)} s`);
