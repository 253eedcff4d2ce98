import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@temporalio/activity';
import { isGrpcServiceError } from '@temporalio/client';
import { IllegalStateError } from '@temporalio/common';
import { type CallHeartbeat, type CallRequest, SEND_WITHIN_MS, wasWaiting } from '../core/job/calls.js';
import { HEADER_MEMO } from '../core/job/contract.js';
import type { RunHeader } from '../core/job/record.js';
import { firstPayload } from '../temporal/payloads.js';
import type { PendingActivity } from '../temporal/pending-activity.js';

/** A call that has not been sent by now is waiting its turn. */
const WAITING_AFTER_MS = 100;
/** After this many late answers the call is handed back, so that a busy worker or server can catch up. */
const MOST_LOOKS = 3;
/** A heartbeat that Temporal does not show by now was throttled, and the SDK has put the next one in its place. */
const BEAT_ARRIVES_WITHIN_MS = 1000;
const BEAT_POLL_MS = 50;
const PERMISSION_DENIED = 7;
/** Temporal retries any failure. Any but these may have come after a paid reply, as when a codec could not encode it. */
const UNBILLED_FAILURES = [
  'NotSent',
  'RateLimited',
  'ProviderOutage',
  'WorkerTooOldError',
  'WorkerShutdown',
  'NotFoundError',
];

/**
 * Stands between a call's wait and its sending. Its heartbeats say while the call waits, so that one which dies with its
 * worker unsent costs nothing. A call that has waited is held back if its run has been steered meanwhile.
 */
export class SendGuard {
  /** Why `maySend` held the call back. */
  heldFor?: 'steering' | 'server' | { unexplained: string };
  /** How long the call has been failing. It counts attempts and waits, and not hours with no worker. */
  outageMs: number;
  private isWaiting: boolean;
  /** When the SDK was last given a heartbeat that says "waiting". */
  private lastWaitingAt?: number;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly context: Context,
    private readonly request: CallRequest,
  ) {
    const last: CallHeartbeat | undefined = context.info.heartbeatDetails;
    this.outageMs = (typeof last === 'object' ? last?.outageMs : last) ?? request.outageMs ?? 0;
    this.isWaiting = wasWaiting(last);
    this.timer = setTimeout(() => this.beginWaiting(), WAITING_AFTER_MS);
  }

  /** Temporal keeps the last heartbeat for the next attempt, so this also covers one that no worker ever begins. */
  beginWaiting(): void {
    this.isWaiting = true;
    this.context.heartbeat(this.nextHeartbeat());
  }

  /** The details of a heartbeat that is about to be sent. */
  nextHeartbeat(): CallHeartbeat {
    if (!this.isWaiting) return this.outageMs;
    this.lastWaitingAt = Date.now();
    return { waiting: true, outageMs: this.outageMs, at: this.lastWaitingAt };
  }

  /** Records the outage for the next attempt. */
  setOutage(ms: number): void {
    if (ms === this.outageMs) return;
    this.outageMs = ms;
    this.context.heartbeat(this.nextHeartbeat());
  }

  /** Called just before each request. False also while Temporal cannot be reached, since it could not record the answer. */
  async maySend(): Promise<boolean> {
    this.close();
    try {
      if (this.isWaiting) await this.endWaiting();
      this.heldFor = await this.reasonToHold();
    } catch (error) {
      if (!canNeverAsk(error)) this.heldFor = 'server';
    }
    return this.heldFor === undefined;
  }

  close(): void {
    clearTimeout(this.timer);
  }

  /** The worker's own heartbeats are throttled, and Temporal must know before the request goes. */
  private async endWaiting(): Promise<void> {
    this.isWaiting = false;
    this.context.heartbeat(this.nextHeartbeat());
    try {
      await this.untilLastBeatArrives();
    } finally {
      await this.context.client.activity.heartbeat(this.context.info.taskToken, this.nextHeartbeat());
    }
  }

  /** The SDK sends heartbeats in the background. One that came after ours would show a paid call as never sent. */
  private async untilLastBeatArrives(): Promise<void> {
    const { lastWaitingAt } = this;
    if (lastWaitingAt === undefined) return;
    for (; ; await sleep(BEAT_POLL_MS)) {
      const isLastLook = Math.abs(Date.now() - lastWaitingAt) >= BEAT_ARRIVES_WITHIN_MS;
      const { pending } = await this.describe();
      const shown = await firstPayload<CallHeartbeat | undefined>(this.context.client, pending?.heartbeatDetails);
      if (isLastLook || (typeof shown === 'object' && shown?.at === lastWaitingAt)) return;
    }
  }

  private async reasonToHold(): Promise<SendGuard['heldFor']> {
    const { attempt, currentAttemptScheduledTimestampMs } = this.context.info;
    // The worker's clock may be ahead of the server's or behind it.
    if (attempt === 1 && Math.abs(Date.now() - currentAttemptScheduledTimestampMs) <= SEND_WITHIN_MS) return undefined;
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      const askedAt = performance.now();
      const reason = await this.look();
      // The run may have been steered while a late answer was on its way.
      if (reason || performance.now() - askedAt <= SEND_WITHIN_MS) return reason;
    }
    return 'server';
  }

  private async look(): Promise<SendGuard['heldFor']> {
    const { header, pending } = await this.describe();
    const failure = pending?.lastFailure;
    if (failure && !UNBILLED_FAILURES.includes(failure.applicationFailureInfo?.type ?? ''))
      return { unexplained: failure.message ?? '' };
    return (header?.sequence ?? 0) > this.request.sequence ? 'steering' : undefined;
  }

  /** The run and this call, as Temporal has them. */
  private async describe(): Promise<{ header?: RunHeader; pending?: PendingActivity }> {
    const { activityId, workflowExecution } = this.context.info;
    const { memo, raw } = await this.context.client.workflow.getHandle(workflowExecution?.workflowId ?? '').describe();
    return {
      header: memo?.[HEADER_MEMO] as RunHeader | undefined,
      pending: raw.pendingActivities?.find((pending) => pending.activityId === activityId),
    };
  }
}

/** The worker has no client, as in a mock environment, or lacks the right. To hold its calls would hold them for ever. */
function canNeverAsk(error: unknown): boolean {
  const cause = (error as Error).cause ?? error;
  return error instanceof IllegalStateError || (isGrpcServiceError(cause) && cause.code === PERMISSION_DENIED);
}
