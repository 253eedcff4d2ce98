import { noTierWarning } from '../../core/budget/service-tiers.js';
import { liveTimeMs } from '../../core/budget/tier-time.js';
import type { CallRequest, CallResult } from '../../core/job/calls.js';
import { parseDuration } from '../../core/text/duration.js';
import type { Journal } from './journal.js';
import type { RunState } from './state.js';

/** OpenAI takes up to this long to cancel a batch. A short deadline allows a share of itself instead. */
const CANCEL_MS = 600_000;
const CANCEL_SHARE = 0.2;
/** Later calls may be longer than any so far. */
const MARGIN = 2;

/** Picks the tier of each call: the job's own, until standard calls need all the time that `finishBy` leaves. */
export class TierPlan {
  constructor(
    private readonly run: RunState,
    private readonly journal: Journal,
  ) {}

  /** Undefined for `standard`. */
  tierFor(model: string): CallRequest['serviceTier'] {
    const { spec, worker } = this.run;
    const tier = spec.serviceTier;
    if (tier === undefined || tier === 'standard') return undefined;
    const { batch } = worker.routes[model] ?? {};
    if (tier === 'batch' && !batch) {
      this.journal.warn(noTierWarning(tier, [model]));
      return undefined;
    }
    const leastMs = tier === 'batch' && batch ? batch.waitMs + batch.pollMs : 0;
    if (this.spareMs(model) > leastMs) return tier;
    const message = `To end within ${spec.finishBy}, some calls were standard ones, at the standard price. The export names the tier of each call.`;
    this.journal.warn({ code: 'finish-by', message });
    return undefined;
  }

  /** How long a call may wait for a cheaper tier, such that standard calls could still make every pass in time. */
  spareMs(model: string): number {
    const { spec, row, clock, progress, registry, worker } = this.run;
    const allowedMs = spec.finishBy === undefined ? null : parseDuration(spec.finishBy);
    if (allowedMs === null) return Number.POSITIVE_INFINITY;
    const leftMs = row?.finishAt === undefined ? allowedMs - clock.elapsedMs : row.finishAt - Date.now();
    const declared = registry.named(spec.strategy).callsPerPass?.(spec) ?? 1;
    const perPass = Math.max(declared, progress.account.usage.calls / (progress.next + 1));
    const calls = perPass * Math.max(1, spec.maxPasses + 1 - progress.next);
    const callMs = progress.liveCallMs === undefined ? undefined : progress.liveCallMs * MARGIN;
    const work = { waits: calls, calls: calls * (row?.rowsLeft ?? 1), callMs };
    return leftMs - liveTimeMs(work, worker.routes[model]) - Math.min(CANCEL_MS, allowedMs * CANCEL_SHARE);
  }

  answered(request: CallRequest, { ms }: CallResult): void {
    const { spec, progress } = this.run;
    if (spec.finishBy !== undefined && !request.serviceTier)
      progress.liveCallMs = Math.max(progress.liveCallMs ?? 0, ms);
  }
}
