import { ApplicationFailure, type Context } from '@temporalio/activity';
import { LOCAL_PROVIDER } from '../config/providers.js';
import { messageOf } from '../core/errors.js';
import { type CallRequest, type CallResult, LONGEST_ACTIVITY_WAIT_MS, type Park } from '../core/job/calls.js';
import { HEADER_MEMO } from '../core/job/contract.js';
import type { CallRecord, RunHeader } from '../core/job/record.js';
import { formatDuration } from '../core/text/duration.js';
import { attemptCall, type Outcome } from '../providers/attempt.js';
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

/** Makes one call, and puts how it ended in Temporal's terms: a result, a retry after a delay, or an obstacle. */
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
    const outcome = await attemptCall(request, endpoint, {
      redact: endpoints.redact,
      stopWaiting,
      abort: context.cancellationSignal,
      defaultWaitMs: jittered(FIRST_WAIT_MS * 2 ** (context.info.attempt - 1)),
    });
    context.metricMeter
      .createCounter('autoreason_calls', undefined, 'Attempts at model calls')
      .add(1, { provider: endpoint.provider.name, outcome: outcome.kind });

    switch (outcome.kind) {
      case 'answered':
        countTokens(context, endpoint.provider.name, outcome.result);
        keep(context, store, { request, result: outcome.result });
        return outcome.result;
      case 'obstacle':
        throw obstacleFailure(outcome.obstacle);
      case 'not-sent':
        throw retryIn(1, 'NotSent', 'The worker stopped before the call was sent.');
      case 'rate-limited':
        if (outcome.waitMs > LONGEST_ACTIVITY_WAIT_MS) {
          throw obstacleFailure({ action: 'again', message: outcome.message, retryInMs: outcome.waitMs });
        }
        // The provider is up, so an outage before this is over.
        if (outageSoFar(context, request) > 0) context.heartbeat(0);
        throw retryIn(outcome.waitMs, 'RateLimited', outcome.message);
      case 'outage':
        if (endpoint.provider.name === LOCAL_PROVIDER && !context.cancellationSignal.aborted)
          await endpoints.stopLocalModel();
        throw outageFailure(outcome, context, request, endpoint.provider.parkAfterMs);
    }
  });
}

/** A retry repeats the request as it was, and would miss a pause, guidance or another model. */
async function wasSteered({ client, info }: Context, { sequence }: CallRequest): Promise<boolean> {
  const described = await client.workflow
    .getHandle(info.workflowExecution?.workflowId ?? '')
    .describe()
    .catch(() => null);
  return ((described?.memo?.[HEADER_MEMO] as RunHeader | undefined)?.sequence ?? 0) > sequence;
}

/** A full disk must not cost the answer, which history keeps in any case. */
function keep({ info, log }: Context, store: RunStore | undefined, call: CallRecord): void {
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
  outage: Extract<Outcome, { kind: 'outage' }>,
  context: Context,
  request: CallRequest,
  parkAfterMs: number,
): ApplicationFailure {
  const before = outageSoFar(context, request);
  // A worker's shutdown is no fault of the provider's, and never a user's stop.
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
