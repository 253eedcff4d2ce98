import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/python.ts',
    setupFiles: 'test/support/wording.ts',
    // Most tests wait on real servers and processes, so more files than cores run at once.
    maxWorkers: 4,
    // To load the Temporal SDK again for each file would take seconds.
    isolate: false,
    // The processor limits the suite, so Node and the Temporal servers collect their garbage less often.
    execArgv: ['--single-threaded-gc', '--min-semi-space-size=32'],
    env: { GOGC: '400' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
