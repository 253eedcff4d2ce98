import {
  CancellationScope,
  condition,
  isCancellation,
  rootCause,
  setHandler,
  sleep,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { type BatchOrder, type CallAddress, type Setback, WITHDRAWN } from '../../core/job/batch-tier.js';
import type { BatchRoute, Obstacle } from '../../core/job/calls.js';
import { formatDuration } from '../../core/text/duration.js';
import {
  awaitBatch,
  createBatch,
  deliverAnswers,
  findBatch,
  handBack,
  prepareBatch,
  removeBatch,
  screenCalls,
} from './activities.js';
import { batchEnded, jobEnds, trySignal, withdrawCalls } from './signals.js';

/** A request that went unanswered may still be at work in the provider, so its batch is not looked for at once. */
const LEAST_SETTLE_MS = 5000;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 600_000;
/** A full queue empties as its batches end, which takes up to a day. */
const FULL_QUEUE_PATIENCE_MS = 26 * 3_600_000;

interface ProviderBatchInput {
  collector: string;
  model: string;
  route: BatchRoute;
  calls: CallAddress[];
}

/** Takes calls of one model through a provider's Batch API, until each has its answer or is back with its run. */
export async function autoreasonProviderBatch(input: ProviderBatchInput): Promise<void> {
  const batch = new ProviderBatch(input);
  CancellationScope.current().cancelRequested.catch(() => batch.withdrawAll());
  await CancellationScope.nonCancellable(async () => {
    await batch.execute();
    await trySignal(input.collector, batchEnded, workflowInfo().workflowId);
  });
}

class ProviderBatch {
  private unsent: CallAddress[];
  /** The executions that have withdrawn their calls since the calls were last screened. */
  private readonly withdrawn = new Set<string>();
  private isAllWithdrawn = false;

  constructor(private readonly input: ProviderBatchInput) {
    this.unsent = input.calls;
    setHandler(withdrawCalls, (runIds) => {
      for (const runId of runIds) this.withdrawn.add(runId);
    });
    setHandler(jobEnds, () => this.withdrawAll());
  }

  withdrawAll(): void {
    this.isAllWithdrawn = true;
  }

  /** Sends all calls at once if the provider has room. If not, it halves the number, and doubles it after a success. */
  async execute(): Promise<void> {
    let size = this.unsent.length;
    let setbacks = 0;
    let waitedMs = 0;
    while (await this.screen()) {
      const calls = this.unsent.slice(0, size);
      const setback = await this.send(calls);
      if (!setback) {
        this.unsent = this.unsent.slice(calls.length);
        [size, setbacks, waitedMs] = [size * 2, 0, 0];
        continue;
      }
      const obstacle = this.obstacleIn(setback, waitedMs);
      if (obstacle) return handBack(this.unsent, obstacle);
      if (setback.setback === 'too-large') size = Math.ceil(calls.length / 2);
      const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** setbacks++, LONGEST_WAIT_MS);
      const waitMs = Math.max(backoffMs, (setback.setback === 'wait' && setback.waitMs) || 0);
      if (!(await condition(() => this.isWithdrawn(this.unsent), waitMs))) waitedMs += waitMs;
    }
  }

  /** Drops the calls that are no longer to be sent, and says whether any are left. */
  private async screen(): Promise<boolean> {
    if (this.unsent.length === 0) return false;
    if (this.isAllWithdrawn) {
      await handBack(this.unsent, WITHDRAWN);
      return false;
    }
    this.withdrawn.clear();
    const dropped = new Set(await screenCalls(this.unsent));
    this.unsent = this.unsent.filter((_, index) => !dropped.has(index));
    return this.unsent.length > 0;
  }

  private async send(calls: CallAddress[]): Promise<Setback | null> {
    const order = { name: uuid4(), model: this.input.model, calls };
    const prepared = await prepareBatch(order);
    const created = 'mark' in prepared ? await this.create(order, prepared.mark) : prepared;
    const id = 'id' in created ? created.id : undefined;
    const setback = 'id' in created ? await this.untilEnded(created.id, calls) : created;
    if (id && !setback) await deliverAnswers(order, id);
    await removeBatch(order.model, { name: order.name, mark: 'mark' in prepared ? prepared.mark : undefined, id });
    return setback;
  }

  /** Neither API takes an idempotency key, so a batch whose id was not heard is looked for before it is sent again. */
  private async create(order: BatchOrder, mark: string): Promise<{ id: string } | Setback> {
    if (this.isWithdrawn(order.calls)) return { setback: 'wait', message: 'A call was taken back.' };
    try {
      return await createBatch(order, mark);
    } catch (error) {
      await sleep(Math.max(this.input.route.pollMs, LEAST_SETTLE_MS), { summary: 'before looking for the batch' });
      const id = await findBatch(order, mark);
      return id ? { id } : { setback: 'wait', message: rootCause(error) ?? 'The batch was not created.' };
    }
  }

  /** A provider cancels only whole batches. The calls that were not withdrawn, and have no answer, are sent again. */
  private async untilEnded(id: string, calls: CallAddress[]): Promise<Setback | null> {
    const { model } = this.input;
    const waiting = new CancellationScope();
    let hasEnded = false;
    void condition(() => hasEnded || this.isWithdrawn(calls)).then(() => waiting.cancel());
    try {
      return await waiting.run(() => awaitBatch(model, id, { cancel: false }));
    } catch (error) {
      if (!isCancellation(error)) throw error;
      return await awaitBatch(model, id, { cancel: true });
    } finally {
      hasEnded = true;
    }
  }

  private isWithdrawn(calls: CallAddress[]): boolean {
    return this.isAllWithdrawn || calls.some(({ runId }) => this.withdrawn.has(runId));
  }

  /** What the runs must be told, once waiting has not helped for long. */
  private obstacleIn(setback: Setback, waitedMs: number): Obstacle | undefined {
    if (setback.setback === 'obstacle') return setback.obstacle;
    const patienceMs = setback.setback === 'wait' ? this.input.route.parkAfterMs : FULL_QUEUE_PATIENCE_MS;
    if (waitedMs < patienceMs) return undefined;
    const message = `The provider has taken no batch for ${formatDuration(patienceMs)}: ${setback.message}. Check its address, its status and its limits.`;
    return { action: 'park', cause: 'outage', message };
  }
}
