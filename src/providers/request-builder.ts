import type { CacheHint, CallRequest, FieldRefusal } from '../core/job/calls.js';
import type { Adjustments } from './adjustments.js';
import { classify } from './classify.js';
import type { ModelOutcome, Reading } from './model.js';

/** Builds the bodies of one model's requests in one API, without what the model has refused before. It sends nothing. */
export interface RequestBuilder<Body> {
  readonly adjustments: Pick<Adjustments<string>, 'warningsFor'>;
  /** False once the model has refused every way of capping its reply. */
  readonly takesCap: boolean;
  build(request: CallRequest, cache?: CacheHint): Body;
  /** Changes later requests to avoid this refusal of `sent`. False if there is nothing left to change. */
  adjust(refusal: FieldRefusal, sent: Body): boolean;
}

/** The outcome of the request `sent`. A refusal that names a field also changes the builder's later requests. */
export function outcomeOf<Body>(
  reading: Reading,
  requests: RequestBuilder<Body>,
  sent: Body,
  request: CallRequest,
): ModelOutcome {
  if (reading.kind === 'reply')
    return { kind: 'reply', reply: { ...reading.reply, warnings: requests.adjustments.warningsFor(request) } };
  if (reading.kind !== 'refusal') return reading;
  const { refusal } = reading;
  const decision = classify(refusal);
  const isUnexplained = decision.action === 'park' && decision.cause === 'setup' && [400, 422].includes(refusal.status);
  const adjusted =
    !refusal.afterWork && (decision.action === 'adjust' || isUnexplained) && requests.adjust(refusal, sent);
  return { kind: adjusted ? 'adjusted' : 'refusal', refusal };
}

/** The first of these fields that an error names, since "use X instead" comes after the field at fault. */
export function firstNamed<Field extends string>(fields: Record<Field, RegExp>, text: string): Field | undefined {
  const places = (Object.keys(fields) as Field[]).map((field) => ({ field, at: text.search(fields[field]) }));
  return places.filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at)[0]?.field;
}
