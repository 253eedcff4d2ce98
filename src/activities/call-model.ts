import { ApplicationFailure, Context } from '@temporalio/activity';
import { LOCAL_PROVIDER } from '../config/providers.js';
import { messageOf } from '../core/errors.js';
import { abridgedResult } from '../core/job/abridged.js';
import {
  type CacheHint,
  type CallRequest,
  type CallResult,
  callActivityId,
  LONGEST_ACTIVITY_WAIT_MS,
  type Park,
} from '../core/job/calls.js';
import { formatDuration } from '../core/text/duration.js';
import { type Attempt, attemptCall } from '../providers/attempt.js';
import type { Endpoints } from '../providers/endpoints.js';
import type { CallRecorder } from './call-recorder.js';
import { obstacleFailure, parkingOnSetupError } from './heartbeat.js';
import { countCall } from './metrics.js';
import { SendGuard } from './send-guard.js';
import type { Traces } from './traces/traces.js';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;
const FALL_BACK_AFTER_MS = 1000;

type Outage = Extract<Attempt, { kind: 'outage' }>;

interface CallServices {
  endpoints: Endpoints;
  /** Once it aborts, no further call is sent. */
  draining: AbortSignal;
  recorder?: CallRecorder;
  traces?: Traces;
}

/** Makes one call, and reports it to Temporal as a result, a retry after a delay, or an obstacle. */
export function callModel(
  request: CallRequest,
  cache: CacheHint | undefined,
  services: CallServices,
): Promise<CallResult> {
  const guard = new SendGuard(Context.current(), request);
  return parkingOnSetupError(
    (context) => call(request, cache, services, context, guard).finally(() => guard.close()),
    () => guard.nextHeartbeat(),
  );
}

async function call(
  request: CallRequest,
  cache: CacheHint | undefined,
  { endpoints, draining, recorder, traces }: CallServices,
  context: Context,
  guard: SendGuard,
): Promise<CallResult> {
  const endpoint = await Promise.race([endpoints.of(request.model), context.cancelled.catch(() => null)]);
  if (!endpoint) throw notSentFailure(guard);
  const id = context.info.workflowExecution?.workflowId ?? '';
  let sentAt: number | undefined;
  const attempt = await attemptCall(request, endpoint, {
    redact: endpoints.redact,
    cache,
    runId: id,
    stopWaiting: AbortSignal.any([context.cancellationSignal, draining]),
    async maySend() {
      if (!(await guard.maySend())) return false;
      recordSending(recorder, id, request, guard);
      sentAt ??= Date.now();
      return true;
    },
    abort: context.cancellationSignal,
    defaultWaitMs: jittered(FIRST_WAIT_MS * 2 ** (context.info.attempt - 1)),
  });
  const result = attempt.kind === 'answered' ? attempt.result : undefined;
  if (result) {
    result.at = new Date().toISOString();
    recorder?.answered(id, { request, result });
  } else if (attempt.kind !== 'outage' || !attempt.billable) recorder?.unbilled(id, request);
  const ended = { provider: endpoint.provider, request, outcome: attempt.kind, result };
  countCall(context, ended);
  if (sentAt !== undefined) traces?.callEnded(context.info.workflowExecution, ended, sentAt);

  switch (attempt.kind) {
    case 'answered':
      // An execution of release 1.0 has other ids, and may be on a worker that reads only a whole result.
      return context.info.activityId === callActivityId(request.number)
        ? abridgedResult(attempt.result)
        : attempt.result;
    case 'obstacle':
      throw obstacleFailure(attempt.obstacle);
    case 'not-sent':
      throw notSentFailure(guard);
    case 'rate-limited':
      if (attempt.waitMs > LONGEST_ACTIVITY_WAIT_MS) {
        throw obstacleFailure({ action: 'again', message: attempt.message, retryInMs: attempt.waitMs });
      }
      // The provider is up, so any earlier outage is over.
      guard.setOutage(0);
      throw retryIn(attempt.waitMs, 'RateLimited', attempt.message);
    case 'outage':
      if (endpoint.provider.name === LOCAL_PROVIDER && !context.cancellationSignal.aborted)
        await endpoints.stopLocalModels();
      throw outageFailure(attempt, context, guard, patienceFor(request, attempt, endpoint.provider.parkAfterMs));
  }
}

function notSentFailure({ heldFor }: SendGuard): ApplicationFailure {
  if (typeof heldFor === 'object')
    return obstacleFailure({ action: 'lost', message: heldFor.unexplained, retryInMs: 0, outageMs: 0 });
  if (heldFor === 'steering') {
    return obstacleFailure({
      action: 'again',
      message: 'The run has been steered, so the call is composed anew.',
      retryInMs: 0,
    });
  }
  return heldFor === 'server'
    ? retryIn(FIRST_WAIT_MS, 'NotSent', 'Temporal did not answer in time, so the call was not sent.')
    : retryIn(1, 'NotSent', 'The worker stopped before the call was sent.');
}

/** A call that the store has not heard of could be paid for twice, if Temporal then lost it too. */
function recordSending(recorder: CallRecorder | undefined, id: string, request: CallRequest, guard: SendGuard): void {
  try {
    recorder?.sending(id, request);
  } catch (error) {
    guard.beginWaiting();
    throw retryIn(FIRST_WAIT_MS, 'NotSent', `The run store cannot be written, so the call waits: ${messageOf(error)}`);
  }
}

/** How long an outage is waited out. With a fallback that is a few tries, and none that would be paid for again. */
function patienceFor({ hasFallback }: CallRequest, { billable }: Outage, parkAfterMs: number): number {
  if (!hasFallback) return parkAfterMs;
  return billable ? 0 : Math.min(parkAfterMs, FALL_BACK_AFTER_MS);
}

function outageFailure(outage: Outage, context: Context, guard: SendGuard, parkAfterMs: number): ApplicationFailure {
  const before = guard.outageMs;
  // A cancelled call may be billed, but is not the provider's fault, so it adds nothing to the outage.
  if (outage.billable && context.cancellationSignal.aborted) {
    const message = context.cancellationDetails?.cancelRequested ? 'the run ended' : 'its worker was shut down';
    return obstacleFailure({ action: 'lost', message, retryInMs: 0, outageMs: before });
  }
  const waitMs = Math.max(1, outage.waitMs ?? jittered(Math.max(FIRST_WAIT_MS, before)));
  const outageMs = before + outage.ms + waitMs;
  const park: Park | undefined =
    before + outage.ms < parkAfterMs
      ? undefined
      : {
          cause: 'outage',
          message: `The provider has been failing for ${formatDuration(parkAfterMs)}: ${outage.message}. Check its address and its status.`,
        };
  if (outage.billable)
    return obstacleFailure({ action: 'lost', message: outage.message, retryInMs: waitMs, outageMs, park });
  if (park) return obstacleFailure({ action: 'park', ...park });
  guard.setOutage(outageMs);
  return retryIn(waitMs, 'ProviderOutage', outage.message);
}

function jittered(ms: number): number {
  return Math.round(Math.min(ms, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2));
}

function retryIn(ms: number, type: string, message: string): ApplicationFailure {
  return ApplicationFailure.create({ type, message, nextRetryDelay: Math.max(1, ms), category: 'BENIGN' });
}
