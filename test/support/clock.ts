import { setTimeout } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';

/** Stops these parts of the clock, such as 'Date' or 'setTimeout', until the test ends. `vi` then moves them. */
export function fakeClock(...toFake) {
  vi.useFakeTimers({ toFake });
  onTestFinished(() => void vi.useRealTimers());
}

/** Waits until a condition holds. Unlike `expect.poll`, it leaves a fake clock where it is. */
export async function until(holds) {
  while (!holds()) await setTimeout(2);
}
