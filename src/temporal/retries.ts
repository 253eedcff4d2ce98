import { setTimeout as sleep } from 'node:timers/promises';
import { defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';

const MARGIN_MS = 20;

/**
 * The SDK's retries of a failed request, with an end. The SDK retries from a timer, and one that fires after its
 * connection has closed throws where nothing can catch it.
 */
export class Retries {
  private readonly usual = defaultGrpcRetryOptions();
  private hasEnded = false;
  private lastDueAt = 0;

  readonly interceptor = makeGrpcRetryInterceptor({
    retryableDecider: (attempt, status) => !this.hasEnded && this.usual.retryableDecider(attempt, status),
    delayFunction: (attempt, status) => {
      const ms = this.usual.delayFunction(attempt, status);
      this.lastDueAt = Math.max(this.lastDueAt, performance.now() + ms + MARGIN_MS);
      return ms;
    },
  });

  /** Schedules no more, and waits for those that are scheduled to begin. */
  async end(): Promise<void> {
    this.hasEnded = true;
    await sleep(Math.max(0, this.lastDueAt - performance.now()));
  }
}
