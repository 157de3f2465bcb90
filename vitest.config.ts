import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}', 'samples/**/*.test.{js,ts}'],
    // A worker mostly waits for the commands that it starts, so no core is kept free.
    maxWorkers: availableParallelism(),
    // Only a guard against hangs: most tests start real processes, and none measures time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000 } },
  },
});
