import type { Provider } from '../config/providers.js';
import type { CallRequest, CallResult } from '../core/job/calls.js';
import type { Attempt } from '../providers/attempt.js';

/** One attempt at a call, as metrics and traces report it. */
export interface EndedCall {
  provider: Provider;
  request: CallRequest;
  outcome: Attempt['kind'];
  /** Present if it was answered. */
  result?: CallResult;
}
