import { type BatchOrder, type ProviderObjects, type Setback, WITHDRAWN } from '../../core/job/batch-tier.js';
import { type BatchResult, customIdOf } from '../../providers/batch/api.js';
import { lostInBatch, unanswered } from '../../providers/batch/batch-model.js';
import { BatchApiError, isMissing } from '../../providers/batch/http.js';
import { setbackOf } from '../../providers/batch/setback.js';
import { addressOf } from '../../providers/explain.js';
import type { EndedCall } from '../ended-call.js';
import { countCall } from '../metrics.js';
import { askAgain, type Step, setbackIn } from './step.js';
import { endCall, forEachWaiting } from './waiting-calls.js';

/** Answers that are missing will be paid for again, so the results are fetched this many times first. */
const FETCHES = 4;
const REMOVALS = 4;

export async function awaitBatch(step: Step, id: string, cancel: boolean): Promise<Setback | null> {
  const { api, provider } = step.model;
  const { state, answered, refusal } = await api.status(id);
  if (state === 'ended') return refusal ? setbackOf(refusal, provider, step.reference) : null;
  // It may have ended meanwhile, which the next look shows.
  if (cancel && state === 'running') await api.cancel(id).catch(unlessBadRequest);
  throw askAgain(step, `${id} is ${state}, with ${answered} answered`, { isUrgent: cancel });
}

export async function deliverAnswers(
  step: Step,
  { name, calls }: BatchOrder,
  id: string,
  wasWithdrawn: boolean,
): Promise<void> {
  const { context, model, recorder, traces } = step;
  const { answered } = await model.api.status(id);
  const results = await resultsOf(step, id);
  const isIncomplete = [...results.values()].filter(({ succeeded }) => succeeded).length < answered;
  if (isIncomplete && context.info.attempt < FETCHES) throw new Error(`The results of ${id} lack some of its answers.`);
  const unrun = wasWithdrawn ? WITHDRAWN : unanswered(`${id} ended before it had answered the call`);
  const withoutResponse = isIncomplete ? lostInBatch(`the results of ${id} lack some of its answers`) : unrun;

  await forEachWaiting(context.client, calls, async ({ address, index, request, scheduledAt }) => {
    const response = results.get(customIdOf(name, index))?.response;
    const ms = Math.max(0, Math.round(Date.now() - scheduledAt));
    const end = response ? model.read(response, request, ms) : { obstacle: withoutResponse };
    if ('result' in end) {
      end.result.at = new Date().toISOString();
      recorder?.answered(address.workflowId, { request, result: end.result });
    } else if (end.obstacle.action !== 'lost') recorder?.unbilled(address.workflowId, request);
    await endCall(context.client, address, end);
    const result = 'result' in end ? end.result : undefined;
    const ended: EndedCall = { provider: model.provider, request, outcome: result ? 'answered' : 'obstacle', result };
    countCall(context, ended);
    traces?.callEnded(address, ended, scheduledAt);
  });
}

/** The answers are recorded, so a provider that will not delete them must not keep the job from ending. */
export async function removeBatch(step: Step, objects: ProviderObjects): Promise<void> {
  const { api, provider } = step.model;
  try {
    await api.remove(objects);
  } catch (error) {
    if (setbackIn(error, step).setback === 'wait' && step.context.info.attempt < REMOVALS) throw error;
    if (!objects.mark) return;
    step.log?.(
      `warning: The prompts and answers of ${objects.id ?? objects.name} could not be removed: ${addressOf(provider)} ${(error as Error).message}. Delete them there.`,
    );
  }
}

/** By `custom_id`. Results that the provider no longer has are left out. */
async function resultsOf({ model }: Step, id: string): Promise<Map<string, BatchResult>> {
  const results = new Map<string, BatchResult>();
  try {
    for await (const result of model.api.results(id))
      if (!results.get(result.customId)?.succeeded) results.set(result.customId, result);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return results;
}

function unlessBadRequest(error: unknown): void {
  if (!(error instanceof BatchApiError && [400, 409].includes(error.refusal?.status ?? 0))) throw error;
}
