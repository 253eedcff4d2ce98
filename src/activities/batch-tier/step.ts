import { ApplicationFailure, type Context } from '@temporalio/activity';
import type { Setback } from '../../core/job/batch-tier.js';
import type { BatchModel } from '../../providers/batch/batch-model.js';
import { BatchApiError } from '../../providers/batch/http.js';
import { setbackOf } from '../../providers/batch/setback.js';
import type { Endpoints } from '../../providers/endpoints.js';
import { addressOf } from '../../providers/explain.js';
import type { CallRecorder } from '../call-recorder.js';
import type { Traces } from '../traces/traces.js';

const URGENT_POLL_MS = 2000;

export interface BatchServices {
  endpoints: Endpoints;
  /** Once it aborts, no further batch is sent. */
  draining: AbortSignal;
  recorder?: CallRecorder;
  traces?: Traces;
  log?: (line: string) => void;
}

/** What one activity of the protocol works with. */
export interface Step extends BatchServices {
  context: Context;
  /** The model as the user named it. */
  reference: string;
  model: BatchModel;
}

/** A request that failed, as a reason to wait or to park. Any other error is thrown again. */
export function setbackIn(error: unknown, { model: { provider }, reference }: Step): Setback {
  if (!(error instanceof BatchApiError)) throw error;
  if (error.refusal) return setbackOf(error.refusal, provider, reference);
  return { setback: 'wait', message: `${addressOf(provider)} ${error.message}` };
}

/** Polling is an activity's retry, so it adds nothing to history and holds no slot. */
export function askAgain(
  { model, context }: Step,
  message: string,
  { type = 'NotYet', isUrgent = false } = {},
): ApplicationFailure {
  const { pollMs = 0 } = model.provider.batch ?? {};
  // Only a step that a stopped run waits for has a limit on its attempts.
  const isAwaited = isUrgent || Boolean(context.info.retryPolicy?.maximumAttempts);
  const nextRetryDelay = Math.max(1, isAwaited ? Math.min(pollMs, URGENT_POLL_MS) : pollMs);
  return ApplicationFailure.create({ type, message, nextRetryDelay, category: 'BENIGN' });
}
