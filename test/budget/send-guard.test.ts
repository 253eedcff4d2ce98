import { expect, onTestFinished, test, vi } from 'vitest';
import { SendGuard } from '../../src/activities/send-guard.js';
import { SEND_WITHIN_MS } from '../../src/core/job/calls.js';
import { HEADER_MEMO } from '../../src/core/job/contract.js';

const LATE = SEND_WITHIN_MS + 1;

/** Temporal gives these answers in turn: how long each takes to arrive, and the run's sequence in it. */
test.each([
  ['a prompt answer lets it go', [[10, 1]], undefined],
  [
    'a late answer is not trusted, since the run may have been steered meanwhile',
    [
      [LATE, 1],
      [10, 2],
    ],
    'steering',
  ],
  [
    'a prompt answer after a late one lets it go',
    [
      [LATE, 1],
      [10, 1],
    ],
    undefined,
  ],
  ['it is handed back if every answer is late', Array(3).fill([LATE, 1]), 'server'],
])('a call that has waited asks Temporal, and %s', async (_, answers, heldFor) => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const left = [...answers];
  const describe = async () => {
    const [ms, sequence] = left.shift();
    vi.advanceTimersByTime(ms);
    return { memo: { [HEADER_MEMO]: { sequence } }, raw: {} };
  };
  const context = { info: { attempt: 2 }, client: { workflow: { getHandle: () => ({ describe }) } } };
  const guard = new SendGuard(context, { sequence: 1 });

  expect(await guard.maySend()).toBe(heldFor === undefined);
  expect(guard.heldFor).toBe(heldFor);
  expect(left).toEqual([]);
});
