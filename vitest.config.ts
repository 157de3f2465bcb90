import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { defineConfig } from 'vitest/config';

// Most code of a test runs too briefly to repay V8's optimizer, which took a fifth of the workers' time.
const V8_FLAGS = [
  '--no-turbo-inlining',
  '--min-semi-space-size=16',
  ...(process.version.startsWith('v20.') ? ['--interrupt-budget=1000000'] : []),
];

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}', 'samples/**/*.test.{js,ts}'],
    globalSetup: 'test/support/mcp/bundle-servers.js',
    // A worker often waits for a server or a timer, so there are more than there are cores.
    maxWorkers: availableParallelism() + 2,
    execArgv: V8_FLAGS,
    // A worker loads the source, the build and the tokenizer once for all its files, so a test undoes what it changes.
    isolate: false,
    // The build is loaded as users load it, and once: the commands that run in a worker share its chunks.
    server: { deps: { external: [/\/dist\//] } },
    env: {
      XDG_CACHE_HOME: path.join(tmpdir(), 'toolfold-test-cache'),
      XDG_STATE_HOME: path.join(tmpdir(), 'toolfold-test-state'),
    },
    // Only a guard against hangs: no test measures time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000 } },
  },
});
