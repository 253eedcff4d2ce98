import { ApplicationFailure, type Context } from '@temporalio/activity';
import { LOCAL_PROVIDER } from '../config/providers.js';
import { messageOf } from '../core/errors.js';
import { type CallRequest, type CallResult, LONGEST_ACTIVITY_WAIT_MS, type Park } from '../core/job/calls.js';
import { HEADER_MEMO } from '../core/job/contract.js';
import type { CallRecord, RunHeader } from '../core/job/record.js';
import { formatDuration } from '../core/text/duration.js';
import { type Attempt, attemptCall } from '../providers/attempt.js';
import type { Endpoints } from '../providers/endpoints.js';
import type { RunStore } from '../store/store.js';
import { beating, obstacleFailure } from './heartbeat.js';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;

interface CallServices {
  endpoints: Endpoints;
  /** Once it aborts, no further call is sent. */
  draining: AbortSignal;
  store?: RunStore;
}

/** Makes one call, and reports it to Temporal as a result, a retry after a delay, or an obstacle. */
export function callModel(request: CallRequest, { endpoints, draining, store }: CallServices): Promise<CallResult> {
  return beating(async (context) => {
    if (context.info.attempt > 1 && (await wasSteered(context, request))) {
      throw obstacleFailure({
        action: 'again',
        message: 'The run has been steered, so the call is composed anew.',
        retryInMs: 0,
      });
    }
    const stopWaiting = AbortSignal.any([context.cancellationSignal, draining]);
    const endpoint = await Promise.race([endpoints.of(request.model), context.cancelled.catch(() => null)]);
    if (!endpoint) throw retryIn(1, 'NotSent', 'The worker stopped before the call was sent.');
    const attempt = await attemptCall(request, endpoint, {
      redact: endpoints.redact,
      stopWaiting,
      abort: context.cancellationSignal,
      defaultWaitMs: jittered(FIRST_WAIT_MS * 2 ** (context.info.attempt - 1)),
    });
    context.metricMeter
      .createCounter('autoreason_calls', undefined, 'Attempts at model calls')
      .add(1, { provider: endpoint.provider.name, outcome: attempt.kind });

    switch (attempt.kind) {
      case 'answered':
        countTokens(context, endpoint.provider.name, attempt.result);
        saveCall(context, store, { request, result: attempt.result });
        return attempt.result;
      case 'obstacle':
        throw obstacleFailure(attempt.obstacle);
      case 'not-sent':
        throw retryIn(1, 'NotSent', 'The worker stopped before the call was sent.');
      case 'rate-limited':
        if (attempt.waitMs > LONGEST_ACTIVITY_WAIT_MS) {
          throw obstacleFailure({ action: 'again', message: attempt.message, retryInMs: attempt.waitMs });
        }
        // The provider is up, so any earlier outage is over.
        if (outageSoFar(context, request) > 0) context.heartbeat(0);
        throw retryIn(attempt.waitMs, 'RateLimited', attempt.message);
      case 'outage':
        if (endpoint.provider.name === LOCAL_PROVIDER && !context.cancellationSignal.aborted)
          await endpoints.stopLocalModel();
        throw outageFailure(attempt, context, request, endpoint.provider.parkAfterMs);
    }
  });
}

/** Whether the run was steered after the request was made. A retry would miss that pause, guidance or new model. */
async function wasSteered({ client, info }: Context, { sequence }: CallRequest): Promise<boolean> {
  const described = await client.workflow
    .getHandle(info.workflowExecution?.workflowId ?? '')
    .describe()
    .catch(() => null);
  return ((described?.memo?.[HEADER_MEMO] as RunHeader | undefined)?.sequence ?? 0) > sequence;
}

/** Logs a call in the run store. A failed write must not fail the call, since history keeps the answer anyway. */
function saveCall({ info, log }: Context, store: RunStore | undefined, call: CallRecord): void {
  try {
    store?.saveCall(info.workflowExecution?.workflowId ?? '', call);
  } catch (error) {
    log.error(`A call is missing from the run store: ${messageOf(error)}`);
  }
}

/** An outage is timed by the attempts and waits that it took, so hours with no worker do not count toward parking. */
function outageSoFar(context: Context, request: CallRequest): number {
  return context.info.heartbeatDetails ?? request.outageMs ?? 0;
}

function outageFailure(
  outage: Extract<Attempt, { kind: 'outage' }>,
  context: Context,
  request: CallRequest,
  parkAfterMs: number,
): ApplicationFailure {
  const before = outageSoFar(context, request);
  // A cancelled call may be billed, but is not the provider's fault, so it adds nothing to the outage.
  if (outage.billable && context.cancellationSignal.aborted) {
    const message = context.cancellationDetails?.cancelRequested ? 'the run ended' : 'its worker was shut down';
    return obstacleFailure({ action: 'lost', message, retryInMs: 0, outageMs: before });
  }
  const waitMs = outage.waitMs ?? jittered(Math.max(FIRST_WAIT_MS, before));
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
  context.heartbeat(outageMs);
  return retryIn(waitMs, 'ProviderOutage', outage.message);
}

function jittered(ms: number): number {
  return Math.round(Math.min(ms, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2));
}

function retryIn(ms: number, type: string, message: string): ApplicationFailure {
  return ApplicationFailure.create({ type, message, nextRetryDelay: Math.max(1, ms), category: 'BENIGN' });
}

function countTokens({ metricMeter }: Context, provider: string, { usage }: CallResult): void {
  if (!usage) return;
  const counter = metricMeter.createCounter('autoreason_tokens', undefined, 'Tokens that providers reported');
  counter.add(Math.round(usage.inputTokens), { provider, direction: 'input' });
  counter.add(Math.round(usage.outputTokens), { provider, direction: 'output' });
}
