import {
  ActivityFailure,
  CancellationScope,
  condition,
  isCancellation,
  sleep,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { Amount } from '../../core/budget/usage.js';
import { callTitle } from '../../core/display/labels.js';
import { wholeResult } from '../../core/job/abridged.js';
import { type CallRequest, type CallResult, type Obstacle, type Park, wasWaiting } from '../../core/job/calls.js';
import { kilobytes, MAX_PAYLOAD_BYTES, MAX_WAVE_BYTES, payloadBytes } from '../../core/limits.js';
import type { Question } from '../../strategies/strategy.js';
import { CachePlan } from './cache-plan.js';
import type { CallBudget } from './call-budget.js';
import { CallStarter } from './call-starter.js';
import { Halt, RunFailure } from './endings.js';
import type { Fallbacks } from './fallbacks.js';
import type { Journal } from './journal.js';
import { obstacleIn, type Parking } from './parking.js';
import type { RunState } from './state.js';
import { TierPlan } from './tier-plan.js';

/** A call that keeps dying with its worker may be what kills it. */
const MOST_LOSSES_IN_WORKER = 10;
/** A call parks after this many losses, even if rate limits keep resetting its outage. An outage of the default 30 minutes loses fewer. */
const MOST_LOSSES = 60;
/** A call that this many batches in a row have left unanswered is taken for an outage. */
const MOST_UNANSWERED = 5;
const DECLINED: Obstacle = { action: 'fail', cause: 'content', message: 'The reply was a refusal.' };

/** What is known of one question's calls so far. */
interface CallHistory {
  /** The models that have refused its content. */
  declined: Set<string>;
  /** How long the call has been failing. */
  outageMs?: number;
  /** The tries that may have been billed since it last parked. */
  losses: number;
  /** The tries that were lost in a worker, in all. */
  lossesInWorker: number;
  /** The provider's batches that have left it unanswered since it last parked. */
  unanswered: number;
}

/** Gets one reply from a model, through pauses, parks, fallbacks and lost calls, and within the budget. */
export class Caller {
  private readonly cachePlan: CachePlan;
  private readonly tiers: TierPlan;
  private readonly starter: CallStarter;

  constructor(
    private readonly run: RunState,
    private readonly journal: Journal,
    private readonly parking: Parking,
    private readonly budget: CallBudget,
    private readonly fallbacks: Fallbacks,
  ) {
    this.cachePlan = new CachePlan(run, budget);
    this.tiers = new TierPlan(run, journal);
    this.starter = new CallStarter(run, this.tiers);
  }

  /** `compose` runs before each try, so that a new model or new guidance applies from that call on. */
  async call(
    question: Question,
    compose: () => Omit<CallRequest, 'number'>,
    declined: Set<string>,
  ): Promise<CallResult> {
    const { suspension } = this.run;
    const history: CallHistory = { declined, losses: 0, lossesInWorker: 0, unanswered: 0 };
    for (;;) {
      // The SDK takes a stack trace for every promise, so the usual path awaits nothing but the call.
      while (!this.parking.isReady) await this.parking.untilReady();
      const request = this.inTier({ ...compose(), outageMs: history.outageMs, number: 0 });
      if (!this.budget.canHoldCost(request)) {
        await this.parking.park(unpriced(request), suspension.releases);
        continue;
      }
      const bytes = checkedSize(request);
      const reserve = this.budget.reserveFor(request);
      if (!this.budget.admit(reserve, bytes)) {
        await this.budget.untilChange(reserve);
        continue;
      }

      request.number = ++this.run.progress.callsStarted;
      const releases = suspension.releases;
      // A cache would expire long before the next batch could read it.
      const cache = request.serviceTier === 'batch' ? undefined : this.cachePlan.hintFor(request, question);
      let result: CallResult;
      try {
        result = wholeResult(await this.starter.start(request, cache));
      } catch (error) {
        if (cache) this.cachePlan.ended(request, cache);
        this.budget.ended(bytes);
        history.outageMs = await this.recover(error, request, reserve, releases, history);
        continue;
      }
      if (cache) this.cachePlan.ended(request, cache, result);
      this.budget.ended(bytes);
      this.budget.settle(request, reserve, result);
      this.journal.answered(request.number, result.reply);
      this.tiers.answered(request, result);
      for (const warning of result.warnings ?? []) this.journal.warn(warning);
      const obstacle = result.declined ? DECLINED : result.obstacle;
      if (obstacle && this.fallbacks.takeOver(request, obstacle, declined)) continue;
      if (!result.obstacle) return result;
      await this.parking.handleObstacle(result.obstacle, releases);
    }
  }

  private inTier(request: CallRequest): CallRequest {
    const serviceTier = this.tiers.tierFor(request.model);
    const refusals = serviceTier === 'batch' ? this.run.progress.refusals?.[request.model] : undefined;
    return { ...request, serviceTier, refusals };
  }

  /** Books a call that gave no reply, and waits until it may be tried again. Gives how long it has been failing. */
  private async recover(
    error: unknown,
    request: CallRequest,
    reserve: Amount,
    releases: number,
    history: CallHistory,
  ): Promise<number | undefined> {
    const { ledger, legacy } = this.run;
    const obstacle = obstacleIn(error);
    const timeout = error instanceof ActivityFailure && error.cause instanceof TimeoutFailure ? error.cause : null;
    if (timeout?.timeoutType === 'SCHEDULE_TO_START') {
      ledger.release(reserve);
      this.parking.describeWorker();
      return request.outageMs;
    }
    if (wasWaiting(timeout?.lastHeartbeatDetails)) {
      ledger.release(reserve);
      return request.outageMs;
    }
    // The activity reports a call that was sent as lost, so any other error means that it was not sent.
    if (!obstacle && !timeout) {
      ledger.release(reserve);
      // The call alone was cancelled, because its tier had no more time.
      if (isCancellation(error) && !CancellationScope.current().consideredCancelled) return request.outageMs;
      throw this.run.halt ? new Halt(this.run.halt) : error;
    }
    if (obstacle?.action === 'again') {
      ledger.release(reserve);
      await this.beforeAgain(obstacle, request, releases, history);
      return request.outageMs;
    }
    if (obstacle && obstacle.action !== 'lost') {
      ledger.release(reserve);
      if (this.fallbacks.takeOver(request, obstacle, history.declined)) return request.outageMs;
      if (obstacle.action === 'fail') throw new RunFailure(obstacle.message);
      return this.park({ cause: obstacle.cause, message: obstacle.message }, releases, history);
    }
    ledger.lose(reserve);
    this.journal.event('lost', `${callTitle(request)}: ${obstacle?.message ?? 'its worker died'}`);
    history.losses++;
    // A model that is tried again now and then must not restart the outage of the last one.
    if (obstacle && this.fallbacks.takeOver(request, obstacle, history.declined)) return request.outageMs;
    if (!legacy && !obstacle?.retryInMs && !this.run.halt && ++history.lossesInWorker >= MOST_LOSSES_IN_WORKER) {
      throw new RunFailure(
        `${callTitle(request)} has been lost in its worker ${MOST_LOSSES_IN_WORKER} times (${obstacle?.message ?? 'it died'}). See that worker's log.`,
      );
    }
    if (obstacle?.park) return this.park(obstacle.park, releases, history);
    if (!legacy && history.losses >= MOST_LOSSES) {
      const message = `${callTitle(request)} has been lost ${MOST_LOSSES} times: ${obstacle?.message}. Check the provider's status.`;
      return this.park({ cause: 'outage', message }, releases, history);
    }
    if (obstacle?.retryInMs) await sleep(obstacle.retryInMs, { summary: `backoff before ${callTitle(request)}` });
    return obstacle?.outageMs ?? request.outageMs;
  }

  private async beforeAgain(
    { message, retryInMs, refusal, isOutage }: Extract<Obstacle, { action: 'again' }>,
    request: CallRequest,
    releases: number,
    history: CallHistory,
  ): Promise<void> {
    const { progress, suspension } = this.run;
    const { model, refusals = [] } = request;
    // A panel's calls are all refused alike, and the first has told it.
    if (refusal && refusals.length >= (progress.refusals?.[model]?.length ?? 0))
      progress.refusals = { ...progress.refusals, [model]: [...refusals, refusal] };
    if (isOutage && ++history.unanswered >= MOST_UNANSWERED) {
      const park: Park = {
        cause: 'outage',
        message: `${MOST_UNANSWERED} batches in a row have not answered ${callTitle(request)}: ${message}. Check the provider's status.`,
      };
      history.unanswered = 0;
      if (!this.fallbacks.takeOver(request, { action: 'park', ...park }, history.declined))
        await this.park(park, releases, history);
    }
    const waitMs = request.serviceTier ? Math.min(retryInMs, this.tiers.spareMs(model)) : retryInMs;
    if (waitMs > 0)
      await condition(() => suspension.releases !== releases, Math.ceil(waitMs), { summary: 'rate limit' });
  }

  private park(park: Park, releases: number, history: CallHistory): Promise<undefined> {
    const mayBeBilled = history.losses > 0;
    history.losses = 0;
    return this.parking.park({ ...park, ...(mayBeBilled && { mayBeBilled }) }, releases) as Promise<undefined>;
  }
}

function unpriced({ model }: CallRequest): Park {
  return {
    cause: 'setup',
    message: `The cap on cost cannot be held, because the run has no price for "${model}". Resume with a model that has one: the command looks it up, and a signal must carry it.`,
  };
}

function checkedSize(request: CallRequest): number {
  // Escapes and wide characters make a prompt at most six times as large, and an exact count takes time.
  const atMost = request.prompt.length * 6 + 2000;
  const bytes = atMost < MAX_WAVE_BYTES / 12 ? atMost : payloadBytes(request);
  if (bytes <= MAX_PAYLOAD_BYTES) return bytes;
  throw new RunFailure(
    `The prompt of ${callTitle(request)} is ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_PAYLOAD_BYTES)}. Use a shorter document, or fewer candidates.`,
  );
}
