import { test } from 'vitest';

/** `npm run test:all` sets it. `npm test` leaves out the costliest tests, to keep CI short. */
export const RUNS_SLOW_TESTS = process.env.SLOW_TESTS === '1';

export const slowTest = test.runIf(RUNS_SLOW_TESTS);

/** Further rows for `test.each`. */
export const slowCases = (...cases) => (RUNS_SLOW_TESTS ? cases : []);
