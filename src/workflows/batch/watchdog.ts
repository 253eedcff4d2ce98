import {
  CancellationScope,
  type ChildWorkflowHandle,
  proxyActivities,
  proxyLocalActivities,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { BATCH_WORKFLOW, type RowActivities } from '../../core/job/batch.js';

const { endOrphanedRows } = proxyActivities<RowActivities>({
  startToCloseTimeout: '1h',
  heartbeatTimeout: '10s',
  retry: { maximumInterval: '10s' },
});

/** A local activity, since a worker that calls no model must be able to end a job. */
const { endWatchdog } = proxyLocalActivities<RowActivities>({
  startToCloseTimeout: '1m',
  retry: { maximumInterval: '1m' },
});

export interface WatchdogInput {
  watches: string;
  /** Continue-as-new keeps this id, and a batch that is started again has another. */
  firstRunId: string;
}

/** The watchdog's workflow. Temporal cancels it when the execution that started it closes, in whatever way. */
export async function watch({ watches, firstRunId }: WatchdogInput): Promise<void> {
  await CancellationScope.current().cancelRequested.catch(() => {});
  await CancellationScope.nonCancellable(() => endOrphanedRows(watches, firstRunId));
}

/**
 * A child workflow that terminates a batch's rows if the batch is terminated. The rows' own parent close policy cannot,
 * since it also applies on continue-as-new.
 */
export class Watchdog {
  private child?: ChildWorkflowHandle<typeof watch>;

  constructor(
    private readonly batchId: string,
    /** That of the execution before, which stays on duty until this one has its own. */
    private previousId?: string,
  ) {}

  get isOn(): boolean {
    return this.child !== undefined;
  }

  /** The one that is on duty. */
  get id(): string | undefined {
    return this.child?.workflowId ?? this.previousId;
  }

  start(): Promise<void> {
    return CancellationScope.nonCancellable(async () => {
      // It has the batch's type, since workers of users' own export our workflows by name and would lack a new one.
      this.child = await startChild<typeof watch>(BATCH_WORKFLOW, {
        workflowId: `${this.batchId}/watchdog-${uuid4()}`,
        args: [{ watches: this.batchId, firstRunId: workflowInfo().firstExecutionRunId }],
        parentClosePolicy: 'REQUEST_CANCEL',
        staticSummary: "Ends the batch's rows if the batch is terminated",
      });
      if (this.previousId) await endWatchdog(this.previousId);
      this.previousId = undefined;
    });
  }

  /** It is terminated, which needs no worker to take it up. */
  stop(): Promise<void> {
    return CancellationScope.nonCancellable(async () => {
      if (this.id) await endWatchdog(this.id);
      await this.child?.result().catch(() => {});
      this.child = undefined;
      this.previousId = undefined;
    });
  }
}
