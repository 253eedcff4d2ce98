import { proxyActivities } from '@temporalio/workflow';
import { z } from 'zod';
import { refine, resolveSpec, resumeSignal } from '../../dist/workflows/index.js';

export { autoreasonBatch, autoreasonBatchPage, autoreasonRun } from '../../dist/workflows/index.js';

const { lookUp } = proxyActivities({ startToCloseTimeout: '10s' });

export async function strategyOf(request) {
  return resolveSpec(request).strategy;
}

export function plain(request, options) {
  return refine(request, options);
}

export async function typed(request) {
  const { value } = await refine({ ...request, task: await lookUp(), schema: z.object({ count: z.number() }) });
  return value.count + 1;
}

/** Two runs side by side, each of which is given another model if it parks. */
export async function mending(requests) {
  const parks = [];
  const results = await Promise.all(
    requests.map((request, index) =>
      refine(request, {
        async onPark({ cause }, run) {
          parks.push([index, cause]);
          await run.signal(resumeSignal, { models: { model: 'simulated' } });
        },
      }),
    ),
  );
  return { parks, succeeded: results.map(({ succeeded }) => succeeded) };
}
