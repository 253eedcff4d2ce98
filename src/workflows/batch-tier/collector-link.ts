import { CancellationScope, sleep, workflowInfo } from '@temporalio/workflow';
import { collectorId } from '../../core/job/batch-tier.js';
import type { BatchRoute, CallRequest } from '../../core/job/calls.js';
import { payloadBytes } from '../../core/limits.js';
import { Outbox } from '../outbox.js';
import { startCollector } from './activities.js';
import { jobEnds, type QueuedCall, queueCalls, trySignal, type Withdrawal, withdrawCalls } from './signals.js';

const FIRST_LOOK_MS = 100;
const LONGEST_LOOK_MS = 60_000;

/** A run's side of its job's collector. A workflow's signal is sent once, which an activity's would not be. */
export class CollectorLink {
  private readonly id: string;
  private readonly outbox = new Outbox();
  private readonly unreported: QueuedCall[] = [];
  private withdrawn?: Withdrawal;

  constructor(jobId: string) {
    this.id = collectorId(jobId);
  }

  /** Calls that start together, as a panel's do, share a signal. */
  queue(request: CallRequest, route: BatchRoute): void {
    const { workflowId, runId } = workflowInfo();
    const address = { workflowId, runId, number: request.number, sequence: request.sequence };
    this.withdrawn = undefined;
    if (this.unreported.push({ address, model: request.model, route, bytes: payloadBytes(request) }) > 1) return;
    void this.outbox.send(async () => {
      const calls = this.unreported.splice(0);
      while (!(await trySignal(this.id, queueCalls, calls))) await startCollector(this.id);
    });
  }

  /** For when the activities of the run's calls have been cancelled. Each then ends with its answer, or is handed back. */
  withdraw(isStopped: boolean): void {
    if (this.withdrawn?.isStopped === isStopped) return;
    const withdrawal = { runId: workflowInfo().runId, isStopped };
    this.withdrawn = withdrawal;
    void this.outbox.send(async () => {
      await trySignal(this.id, withdrawCalls, [withdrawal]);
    });
  }
}

/** Waits until the job has nothing left at a provider, since its own worker stops when it ends. */
export function closeCollector(): Promise<void> {
  const id = collectorId(workflowInfo().workflowId);
  return CancellationScope.nonCancellable(async () => {
    for (let ms = FIRST_LOOK_MS; await trySignal(id, jobEnds); ms = Math.min(ms * 2, LONGEST_LOOK_MS)) await sleep(ms);
  });
}
