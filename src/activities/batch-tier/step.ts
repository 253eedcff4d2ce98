import { ApplicationFailure, type Context } from '@temporalio/activity';
import type { Setback } from '../../core/job/batch-tier.js';
import type { BatchModel } from '../../providers/batch/batch-model.js';
import { BatchApiError } from '../../providers/batch/http.js';
import { setbackOf } from '../../providers/batch/setback.js';
import type { Endpoints } from '../../providers/endpoints.js';
import { addressOf } from '../../providers/explain.js';
import type { CallRecorder } from '../call-recorder.js';

export interface BatchServices {
  endpoints: Endpoints;
  /** Once it aborts, no further batch is sent. */
  draining: AbortSignal;
  recorder?: CallRecorder;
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
export function askAgain({ model }: Step, message: string, atMostMs = Number.POSITIVE_INFINITY): ApplicationFailure {
  const nextRetryDelay = Math.max(1, Math.min(model.provider.batch?.pollMs ?? 0, atMostMs));
  return ApplicationFailure.create({ type: 'NotYet', message, nextRetryDelay, category: 'BENIGN' });
}
