import { CancellationScope, condition, continueAsNew, setHandler, workflowInfo } from '@temporalio/workflow';
import { type CallAddress, type ProviderBatchInput, type Setback, WITHDRAWN } from '../../core/job/batch-tier.js';
import type { Obstacle } from '../../core/job/calls.js';
import { formatDuration } from '../../core/text/duration.js';
import { patient } from './activities.js';
import { sendBatch } from './protocol.js';
import { batchEnded, jobEnds, trySignal, withdrawCalls } from './signals.js';
import { Withdrawals } from './withdrawals.js';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 600_000;
/** A full queue empties as its batches end, which takes up to a day. */
const FULL_QUEUE_PATIENCE_MS = 26 * 3_600_000;

/**
 * Takes calls of one model through a provider's Batch API, until each has its answer or is back with its run. It sends
 * them all at once if the provider has room. If not, it halves the number, and doubles it after a success.
 */
export async function autoreasonProviderBatch(input: ProviderBatchInput): Promise<void> {
  const withdrawals = new Withdrawals();
  setHandler(withdrawCalls, (runs) => withdrawals.add(runs));
  setHandler(jobEnds, () => withdrawals.addAll());
  CancellationScope.current().cancelRequested.catch(() => withdrawals.addAll());

  let rest = input;
  await CancellationScope.nonCancellable(async () => {
    while (rest.calls.length > 0) {
      const withdrawn = withdrawals.among(rest.calls);
      if (withdrawn.length > 0) {
        await patient.handBack(withdrawn, WITHDRAWN);
        rest = without(rest, withdrawn);
      } else if (workflowInfo().continueAsNewSuggested && rest !== input) {
        await continueAsNew<typeof autoreasonProviderBatch>(rest);
      } else rest = await sendSome(rest, withdrawals);
    }
    await trySignal(input.collector, batchEnded, workflowInfo().workflowId);
  });
}

/** Makes one try, and gives what is left to do. */
async function sendSome(input: ProviderBatchInput, withdrawals: Withdrawals): Promise<ProviderBatchInput> {
  const { size = input.calls.length, setbacks = 0, waitedMs = 0 } = input;
  const next = input.calls.slice(0, size);
  const unwanted = new Set(await patient.screenCalls(next));
  const calls = next.filter((_, index) => !unwanted.has(index));
  const setback = calls.length > 0 ? await sendBatch(input, calls, withdrawals) : null;
  if (!setback) return { ...without(input, next), size: size * 2, setbacks: 0, waitedMs: 0 };

  const rest = without(
    input,
    next.filter((_, index) => unwanted.has(index)),
  );
  const obstacle = obstacleIn(setback, waitedMs, input.route.parkAfterMs);
  if (obstacle) {
    await patient.handBack(rest.calls, obstacle);
    return { ...rest, calls: [] };
  }
  const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** setbacks, LONGEST_WAIT_MS);
  const waitMs = Math.max(backoffMs, (setback.setback === 'wait' && setback.waitMs) || 0);
  const wasCutShort = await condition(() => withdrawals.among(rest.calls).length > 0, waitMs);
  return {
    ...rest,
    size: setback.setback === 'too-large' ? Math.ceil(calls.length / 2) : size,
    setbacks: setbacks + 1,
    waitedMs: waitedMs + (wasCutShort ? 0 : waitMs),
  };
}

function without(input: ProviderBatchInput, calls: CallAddress[]): ProviderBatchInput {
  const gone = new Set(calls);
  return { ...input, calls: input.calls.filter((call) => !gone.has(call)) };
}

/** What the runs must be told, once waiting has not helped for long. */
function obstacleIn(setback: Setback, waitedMs: number, parkAfterMs: number): Obstacle | undefined {
  if (setback.setback === 'obstacle') return setback.obstacle;
  const patienceMs = setback.setback === 'wait' ? parkAfterMs : FULL_QUEUE_PATIENCE_MS;
  if (waitedMs < patienceMs) return undefined;
  const message = `The provider has taken no batch for ${formatDuration(patienceMs)}: ${setback.message}. Check its address, its status and its limits.`;
  return { action: 'park', cause: 'outage', message };
}
