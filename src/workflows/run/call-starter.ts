import { CancellationScope, condition, sleep, workflowInfo } from '@temporalio/workflow';
import { callTitle } from '../../core/display/labels.js';
import { type CacheHint, type CallRequest, type CallResult, callActivityId } from '../../core/job/calls.js';
import { batchedModels, models } from '../activities.js';
import { CollectorLink } from '../batch-tier/collector-link.js';
import type { RunState } from './state.js';
import type { TierPlan } from './tier-plan.js';

/** How long a single run's call waits for others to join its batch. Only the rest of its panel can. */
const LONE_WAIT_MS = 1000;

/** Starts the activity of one call, in the call's tier. */
export class CallStarter {
  private collector?: CollectorLink;

  constructor(
    private readonly run: RunState,
    private readonly tiers: TierPlan,
  ) {}

  /** A call in a cheaper tier is cancelled once it has waited all the time that the deadline can spare. */
  start(request: CallRequest, cache: CacheHint | undefined): Promise<CallResult> {
    const start = (): Promise<CallResult> =>
      request.serviceTier === 'batch' ? this.batched(request) : this.live(request, cache);
    const spareMs = request.serviceTier && this.tiers.spareMs(request.model);
    if (spareMs === undefined || spareMs === Number.POSITIVE_INFINITY) return start();
    const [call, timer] = [new CancellationScope(), new CancellationScope()];
    timer
      .run(() => sleep(Math.ceil(spareMs), { summary: `time to spare for ${callTitle(request)}` }))
      .then(
        () => call.cancel(),
        () => {},
      );
    return call.run(start).finally(() => timer.cancel());
  }

  private live(request: CallRequest, cache: CacheHint | undefined): Promise<CallResult> {
    const { taskQueue } = this.run.worker.routes[request.model] ?? {};
    const activityId = this.run.legacy?.activityId(request) ?? callActivityId(request.number);
    const { callModel } = models({ activityId, summary: callTitle(request), taskQueue });
    return cache ? callModel(request, cache) : callModel(request);
  }

  private async batched(request: CallRequest): Promise<CallResult> {
    const { row, worker } = this.run;
    const route = worker.routes[request.model]?.batch;
    if (!route) throw new Error(`${request.model} has no Batch API.`);
    const { workflowId, parent } = workflowInfo();
    this.collector ??= new CollectorLink(row && parent ? parent.workflowId : workflowId);
    const { collector } = this;
    const { callModel } = batchedModels({ activityId: callActivityId(request.number), summary: callTitle(request) });
    const answer = callModel(request);
    collector.queue(request, row ? route : { ...route, waitMs: Math.min(route.waitMs, LONE_WAIT_MS) });
    let isWaiting = true;
    CancellationScope.current().cancelRequested.catch(() =>
      CancellationScope.nonCancellable(async () => {
        if (isWaiting && !this.run.halt) collector.withdraw(false);
        // A row that fails must not cancel a batch that holds other rows' calls, so it waits for its own until it is stopped.
        const isStopped = (): boolean =>
          row && this.run.halt === 'failed' ? this.run.wasStopped === true : this.run.halt !== null;
        await condition(() => !isWaiting || isStopped());
        if (isWaiting) collector.withdraw(true);
      }),
    );
    try {
      return await answer;
    } finally {
      isWaiting = false;
    }
  }
}
