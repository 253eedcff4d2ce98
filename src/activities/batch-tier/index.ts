import { Context } from '@temporalio/activity';
import {
  type BatchTierActivities,
  type CallAddress,
  COLLECTOR_WORKFLOW,
  WITHDRAWN,
} from '../../core/job/batch-tier.js';
import type { Obstacle } from '../../core/job/calls.js';
import { BatchApiError } from '../../providers/batch/http.js';
import { addressOf } from '../../providers/explain.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { withHeartbeats } from '../heartbeat.js';
import { awaitBatch, deliverAnswers, removeBatch } from './receiving.js';
import { createBatch, findBatch, prepareBatch } from './sending.js';
import { askAgain, type BatchServices, type Step } from './step.js';
import { endCall, unwantedAmong } from './waiting-calls.js';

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
        throw askAgain(own, message);
      }
    });

  const handBack = ({ client }: Context, calls: CallAddress[], obstacle: Obstacle): Promise<void> =>
    inParallel(calls, async (call) => {
      if (obstacle.action !== 'lost') services.recorder?.unbilled(call.workflowId, call);
      await endCall(client, call, { obstacle });
    });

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
    prepareBatch: (order) => step(order.model, (own) => prepareBatch(own, order)),
    createBatch: (order, mark) => step(order.model, (own) => createBatch(own, order, mark)),
    findBatch: (order, mark) => step(order.model, (own) => findBatch(own, order, mark)),
    awaitBatch: (model, id, { cancel }) => step(model, (own) => awaitBatch(own, id, cancel)),
    deliverAnswers: (order, id) => step(order.model, (own) => deliverAnswers(own, order, id)),
    removeBatch: (model, traces) => step(model, (own) => removeBatch(own, traces)),
  };
}
