// In a fleet of mixed versions, a newer worker's workflow may hand an activity to an older worker. To ignore a part of
// its input would give a wrong result, so the activity fails before it does anything, and Temporal retries it.
import { checksSchema } from '../core/checks/schema.js';
import { WorkerTooOldError } from '../core/errors.js';
import type { CheckRequest, ProgramTests } from '../core/job/activities.js';
import type { CallRequest } from '../core/job/calls.js';
import { FORM_NAMES } from '../core/replies/forms.js';
import { SERVICE_TIERS } from '../core/settings/table.js';
import { caseSchema } from '../core/settings/tests.js';
import { unknownPart } from '../core/settings/validate.js';

const CALL_FIELDS: Record<keyof CallRequest, true> = {
  number: true,
  sequence: true,
  pass: true,
  role: true,
  step: true,
  attempt: true,
  model: true,
  prompt: true,
  form: true,
  temperature: true,
  maxTokens: true,
  constrained: true,
  capped: true,
  price: true,
  reasoningEffort: true,
  serviceTier: true,
  hasFallback: true,
  outageMs: true,
  refusals: true,
};

const TEST_FIELDS: Record<keyof ProgramTests, true> = {
  text: true,
  language: true,
  cases: true,
  tolerance: true,
  command: true,
};

export function assertKnownTests(tests: ProgramTests): void {
  const field = Object.keys(tests).find((name) => !Object.hasOwn(TEST_FIELDS, name));
  if (field) throw new WorkerTooOldError(`the option "${field}" of a program's tests`);
  const unknown = tests.cases.map((each) => unknownPart(caseSchema, each)).find(Boolean);
  if (unknown) throw new WorkerTooOldError(`${unknown} of a case`);
}

export function assertKnownCall(request: CallRequest): void {
  const field = Object.keys(request).find((name) => !Object.hasOwn(CALL_FIELDS, name));
  if (field) throw new WorkerTooOldError(`the option "${field}" of a call`);
  if (request.serviceTier && !SERVICE_TIERS.includes(request.serviceTier))
    throw new WorkerTooOldError(`the service tier "${request.serviceTier}"`);
  if (!FORM_NAMES.includes(request.form.name)) throw new WorkerTooOldError(`the form of reply "${request.form.name}"`);
}

export function assertKnownChecks(request: CheckRequest): void {
  const unknown = unknownPart(checksSchema, request.checks);
  if (unknown) throw new WorkerTooOldError(`${unknown} among the checks`);
}
