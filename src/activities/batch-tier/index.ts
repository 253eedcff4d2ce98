import { Context } from '@temporalio/activity';
import {
  type BatchTierActivities,
  type CallAddress,
  COLLECTOR_WORKFLOW,
  type ProviderBatchInput,
  REFUSED,
  WITHDRAWN,
} from '../../core/job/batch-tier.js';
import type { Obstacle } from '../../core/job/calls.js';
import { lostInBatch } from '../../providers/batch/batch-model.js';
import { BatchApiError } from '../../providers/batch/http.js';
import { addressOf } from '../../providers/explain.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { withHeartbeats } from '../heartbeat.js';
import { awaitBatch, deliverAnswers, removeBatch } from './receiving.js';
import { createBatch, findBatch, prepareBatch } from './sending.js';
import { askAgain, type BatchServices, type Step, setbackIn } from './step.js';
import { endCall, inputIfCutOff, unwantedAmong } from './waiting-calls.js';

export function batchTierActivities(services: BatchServices): BatchTierActivities {
  const reported = new Set<string>();

  /** A batch that may be at work is never given up, whatever its provider answers. The log says once what it is. */
  const step = <T>(reference: string, work: (step: Step) => Promise<T>): Promise<T> =>
    withHeartbeats(async (context) => {
      const model = services.endpoints.batched(reference, context.cancellationSignal);
      const own = { ...services, context, reference, model };
      try {
        return await work(own);
      } catch (error) {
        if (!(error instanceof BatchApiError) || context.cancellationSignal.aborted) throw error;
        const message = `${addressOf(model.provider)} ${error.message}`;
        if (!reported.has(message))
          services.log?.(`warning: A batch cannot be read yet: ${message}. It is tried again.`);
        reported.add(message);
        throw askAgain(own, message, { type: setbackIn(error, own).setback === 'obstacle' ? REFUSED : 'NotYet' });
      }
    });

  const handBack = ({ client }: Context, calls: CallAddress[], obstacle: Obstacle): Promise<void> =>
    inParallel(calls, async (call) => {
      if (obstacle.action !== 'lost') services.recorder?.unbilled(call.workflowId, call);
      await endCall(client, call, { obstacle });
    });

  const giveUp = (context: Context, calls: CallAddress[], why: string): Promise<void> => {
    services.log?.(
      `warning: A batch is given up, and may still be at its provider: ${why}. Its calls are charged their reserves. Cancel and delete it there.`,
    );
    return handBack(context, calls, lostInBatch(why));
  };

  return {
    async startCollector(workflowId) {
      const { client, info } = Context.current();
      const { taskQueue } = info;
      await client.workflow.start(COLLECTOR_WORKFLOW, {
        workflowId,
        taskQueue,
        workflowIdConflictPolicy: 'USE_EXISTING',
      });
    },
    screenCalls: (calls) =>
      withHeartbeats(async (context) => {
        const unwanted = await unwantedAmong(context.client, calls, context.cancellationSignal);
        await handBack(
          context,
          unwanted.flatMap((index) => calls[index] ?? []),
          WITHDRAWN,
        );
        return unwanted;
      }),
    handBack: (calls, obstacle) => withHeartbeats((context) => handBack(context, calls, obstacle)),
    giveUp: (calls, why) => withHeartbeats((context) => giveUp(context, calls, why)),
    giveUpStranded: (workflowId) =>
      withHeartbeats(async (context) => {
        const input = await inputIfCutOff<ProviderBatchInput>(context.client, workflowId);
        if (input) await giveUp(context, input.calls, `its workflow ${workflowId} was terminated`);
      }),
    prepareBatch: (order) => step(order.model, (own) => prepareBatch(own, order)),
    createBatch: (order, mark) => step(order.model, (own) => createBatch(own, order, mark)),
    findBatch: (order, mark) => step(order.model, (own) => findBatch(own, order, mark)),
    awaitBatch: (model, id, { cancel }) => step(model, (own) => awaitBatch(own, id, cancel)),
    deliverAnswers: (order, id, { wasWithdrawn }) =>
      step(order.model, (own) => deliverAnswers(own, order, id, wasWithdrawn)),
    removeBatch: (model, objects) => step(model, (own) => removeBatch(own, objects)),
  };
}
