import { missingKeyMessage } from '../../config/providers.js';
import { formatCount } from '../../core/display/labels.js';
import type { BatchOrder, Setback } from '../../core/job/batch-tier.js';
import { type BatchLine, customIdOf } from '../../providers/batch/api.js';
import { BatchApiError } from '../../providers/batch/http.js';
import { addressOf } from '../../providers/explain.js';
import { askAgain, type Step, setbackIn } from './step.js';
import { forEachWaiting } from './waiting-calls.js';

/** A batch is looked for by its size, so it is sent whole or not at all. */
class CallEnded extends Error {}

export function prepareBatch(step: Step, order: BatchOrder): Promise<{ mark: string } | Setback> {
  const { api } = step.model;
  return unlessRefused(step, async () => {
    // What an attempt that died has left is harmless, so a failure to remove it must not hold the batch up.
    if (step.context.info.attempt > 1) await api.remove({ name: order.name }).catch(() => {});
    return { mark: await api.prepare(order.name, () => linesOf(step, order)) };
  });
}

export function createBatch(step: Step, order: BatchOrder, mark: string): Promise<{ id: string } | Setback> {
  const { api, provider } = step.model;
  return unlessRefused(step, async () => {
    try {
      const id = await api.create(order.name, mark, () => linesOf(step, order));
      step.log?.(`Sent ${formatCount(order.calls.length, 'call')} to ${addressOf(provider)} as ${id}.`);
      return { id };
    } catch (error) {
      if (!(error instanceof BatchApiError && error.mayHaveActed)) throw error;
      throw new Error(`${addressOf(provider)} ${error.message}`);
    }
  });
}

export async function findBatch(step: Step, { name, calls }: BatchOrder, mark: string): Promise<string | null> {
  const found = await step.model.api.find(name, mark, calls.length);
  if (found === 'too-early') throw askAgain(step, 'A batch that may be this one has yet to end.');
  return found === 'absent' ? null : found.id;
}

async function unlessRefused<Sent>(step: Step, send: () => Promise<Sent>): Promise<Sent | Setback> {
  const { provider } = step.model;
  if (step.draining.aborted) return { setback: 'wait', message: 'The worker is stopping' };
  if (provider.missingVariable)
    return { setback: 'obstacle', obstacle: { action: 'park', cause: 'key', message: missingKeyMessage(provider) } };
  try {
    return await send();
  } catch (error) {
    return error instanceof CallEnded ? { setback: 'wait', message: error.message } : setbackIn(error, step);
  }
}

async function linesOf({ context, model, recorder }: Step, { name, calls }: BatchOrder): Promise<BatchLine[]> {
  const lines: BatchLine[] = [];
  await forEachWaiting(context.client, calls, ({ address, index, request }) => {
    recorder?.sending(address.workflowId, request);
    lines.push({ customId: customIdOf(name, index), body: model.bodyOf(request) });
  });
  if (lines.length < calls.length) throw new CallEnded('A call ended before it was sent');
  return lines;
}
