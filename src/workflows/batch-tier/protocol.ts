import { CancellationScope, condition, isCancellation, rootCause, sleep, uuid4 } from '@temporalio/workflow';
import type {
  BatchOrder,
  BatchTierActivities,
  CallAddress,
  ProviderBatchInput,
  ProviderObjects,
  Setback,
} from '../../core/job/batch-tier.js';
import { bounded, createBatch, patient } from './activities.js';
import type { Withdrawals } from './withdrawals.js';

/** A request that went unanswered may still be at work in the provider, so its batch is not looked for at once. */
const LEAST_SETTLE_MS = 5000;

/** Every run that waited for the batch has been stopped, and the provider cannot be brought to end it. */
class GivenUp extends Error {}

/** Sends calls as one batch, and ends each of them. Gives a setback instead if the provider ran none. */
export function sendBatch(
  { model, route }: ProviderBatchInput,
  calls: CallAddress[],
  withdrawals: Withdrawals,
): Promise<Setback | null> {
  return new Protocol({ name: uuid4(), model, calls }, route.pollMs, withdrawals).run();
}

class Protocol {
  /** The calls that have not been given up. */
  private waiting: CallAddress[];

  constructor(
    private readonly order: BatchOrder,
    private readonly pollMs: number,
    private readonly withdrawals: Withdrawals,
  ) {
    this.waiting = order.calls;
  }

  async run(): Promise<Setback | null> {
    const objects: ProviderObjects = { name: this.order.name };
    try {
      const setback = await this.exchange(objects);
      await patient.removeBatch(this.order.model, objects);
      return setback;
    } catch (error) {
      if (error instanceof GivenUp) return null;
      throw error;
    }
  }

  private async exchange(objects: ProviderObjects): Promise<Setback | null> {
    const { order } = this;
    const prepared = await patient.prepareBatch(order);
    if ('setback' in prepared) return prepared;
    objects.mark = prepared.mark;
    const created = await this.create(prepared.mark);
    if ('setback' in created) return created;
    const { id } = created;
    objects.id = id;
    // A provider cancels only whole batches. The calls that were not withdrawn, and have no answer, are sent again.
    const setback = await this.step((steps) => steps.awaitBatch(order.model, id, { cancel: this.isWithdrawn }));
    if (!setback) await this.step((steps) => steps.deliverAnswers(order, id, { wasWithdrawn: this.isWithdrawn }));
    return setback;
  }

  /** Neither API takes an idempotency key, so a batch whose id was not heard is looked for before it is sent again. */
  private async create(mark: string): Promise<{ id: string } | Setback> {
    if (this.isWithdrawn) return { setback: 'wait', message: 'A call was taken back' };
    try {
      return await createBatch(this.order, mark);
    } catch (error) {
      await sleep(Math.max(this.pollMs, LEAST_SETTLE_MS), { summary: 'before looking for the batch' });
      const id = await this.step((steps) => steps.findBatch(this.order, mark));
      return id ? { id } : { setback: 'wait', message: rootCause(error) ?? 'The batch was not created' };
    }
  }

  /**
   * Runs a step for a batch that may be billed, for as long as it takes. It is begun again when calls are withdrawn. A
   * run that has been stopped waits only so long, and is then charged its calls' reserves.
   */
  private async step<Result>(work: (steps: BatchTierActivities) => Promise<Result>): Promise<Result> {
    while (this.waiting.length > 0) {
      const [wasWithdrawn, wasStopped] = [this.isWithdrawn, this.isStopped];
      const scope = new CancellationScope();
      let hasEnded = false;
      const hasChanged = (): boolean => this.isWithdrawn !== wasWithdrawn || this.isStopped !== wasStopped;
      void condition(() => hasEnded || hasChanged()).then(() => scope.cancel());
      try {
        return await scope.run(() => work(wasStopped ? bounded : patient));
      } catch (error) {
        if (!isCancellation(error)) await this.giveUpStopped(error);
      } finally {
        hasEnded = true;
      }
    }
    throw new GivenUp();
  }

  private async giveUpStopped(error: unknown): Promise<void> {
    const stopped = new Set(this.withdrawals.stoppedAmong(this.waiting));
    this.waiting = this.waiting.filter((call) => !stopped.has(call));
    await patient.giveUp([...stopped], rootCause(error) ?? 'it cannot be read');
  }

  private get isWithdrawn(): boolean {
    return this.withdrawals.among(this.order.calls).length > 0;
  }

  private get isStopped(): boolean {
    return this.withdrawals.stoppedAmong(this.waiting).length > 0;
  }
}
