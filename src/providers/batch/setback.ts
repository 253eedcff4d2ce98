import type { Provider } from '../../config/providers.js';
import type { Setback } from '../../core/job/batch-tier.js';
import type { Park } from '../../core/job/calls.js';
import { classify } from '../classify.js';
import { accountFaults, saidBy } from '../explain.js';
import type { Refusal } from '../model.js';

/** OpenAI's codes for a queue that is full, and for a file with too many requests. */
const TOO_LARGE_CODES = ['token_limit_exceeded', 'request_limit_exceeded', 'too_many_tasks'];
const NO_SUCH_PATH = [404, 405, 501];

/** What to do when a provider refuses a whole batch, or a request about one. */
export function setbackOf(refusal: Refusal, provider: Provider, model: string): Setback {
  const { status, codes, waitMs } = refusal;
  const said = saidBy(provider, refusal);
  const park = (cause: Park['cause'], message: string): Setback => ({
    setback: 'obstacle',
    obstacle: { action: 'park', cause, message },
  });
  if (status === 413 || TOO_LARGE_CODES.some((code) => codes.includes(code)))
    return { setback: 'too-large', message: said };
  if (NO_SUCH_PATH.includes(status)) {
    const remedy = 'Name a model of another provider with --model, or start the job in another tier';
    return park('setup', `The provider seems to have no Batch API. ${said}. ${remedy}.`);
  }
  const decision = classify(refusal);
  if (decision.action === 'cool-down' || decision.action === 'back-off' || codes.includes('server_error'))
    return { setback: 'wait', message: said, waitMs: waitMs ?? undefined };
  const cause = decision.action === 'park' ? decision.cause : 'setup';
  if (cause === 'key' || cause === 'credit') return park(cause, accountFaults(provider, refusal)[cause]);
  return park(cause, `A batch for ${model} was refused. ${said}. Name another model with --model.`);
}
