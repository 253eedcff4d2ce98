import type { Provider } from '../../config/providers.js';
import type { CallRequest, CallResult, Obstacle } from '../../core/job/calls.js';
import { attemptOf } from '../attempt.js';
import { explainNoCap } from '../explain.js';
import type { HttpResponse } from '../http.js';
import type { Redactor } from '../redact.js';
import { outcomeOf, type RequestBuilder } from '../request-builder.js';
import type { BatchApi } from './api.js';

/** A model behind a Batch API. Its requests and replies are those of a live call. */
export class BatchModel {
  constructor(
    readonly provider: Provider,
    readonly api: BatchApi,
    private readonly newBuilder: () => RequestBuilder<object>,
    private readonly redact: Redactor,
  ) {}

  bodyOf(request: CallRequest): object {
    return this.builderFor(request).build(request);
  }

  /** What the provider's response to a request comes to. `ms` is how long the call has waited. */
  read(response: HttpResponse, request: CallRequest, ms: number): { result: CallResult } | { obstacle: Obstacle } {
    const requests = this.builderFor(request);
    const reading = this.api.read(response);
    if (reading.kind === 'reply') reading.reply.serviceTier = 'batch';
    const outcome = outcomeOf(reading, requests, requests.build(request), request);
    if (outcome.kind === 'adjusted') {
      const { field, message } = outcome.refusal;
      if (request.capped && !requests.takesCap) return { obstacle: { action: 'park', ...explainNoCap(request) } };
      return { obstacle: { action: 'again', message, retryInMs: 0, refusal: { field, message } } };
    }
    const attempt = attemptOf(outcome, request, this.provider, { redact: this.redact, defaultWaitMs: 0 });
    if (attempt.kind === 'answered') return { result: { ...attempt.result, ms } };
    if (attempt.kind === 'obstacle') return attempt;
    const message = 'message' in attempt ? attempt.message : 'The call was not run.';
    // A batch bills no request that ends in an error, but a reply that cannot be read has been written.
    const mayBeBilled = outcome.kind !== 'refusal' || outcome.refusal.afterWork;
    return { obstacle: mayBeBilled ? lostInBatch(message) : unanswered(message) };
  }

  /** Another process may read the answer, so what the model has refused travels with the request. */
  private builderFor(request: CallRequest): RequestBuilder<object> {
    const requests = this.newBuilder();
    for (const refusal of request.refusals ?? []) requests.adjust(refusal, requests.build(request));
    return requests;
  }
}

export function unanswered(message: string): Obstacle {
  return { action: 'again', message, retryInMs: 0, isOutage: true };
}

export function lostInBatch(message: string): Obstacle {
  return { action: 'lost', message, retryInMs: 0, outageMs: 0 };
}
