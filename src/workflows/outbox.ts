import { CancellationScope } from '@temporalio/workflow';

/** Sends signals to one workflow in order. Temporal may deliver those that are under way together in any order. */
export class Outbox {
  private last: Promise<unknown> = Promise.resolve();

  send(signal: () => Promise<void>): Promise<void> {
    const previous = this.last;
    const sent = CancellationScope.nonCancellable(async () => {
      await previous;
      await signal();
    });
    this.last = sent.catch(() => {});
    return sent;
  }
}
