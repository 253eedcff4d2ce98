// A user's program that touches every entry point. CI compiles it; `npm run check:install` also runs it.
import assert from 'node:assert/strict';
import {
  Autoreason,
  type CheckFunction,
  Reasoner,
  type RunRequest,
  type RunResult,
  type VerifyFunction,
} from 'autoreason';
import { type ActivityOptions, createActivities } from 'autoreason/activities';
import { mcnemar, parseRanking, tally } from 'autoreason/core';
import { defineTool } from 'autoreason/strategies';
import { startScriptedModel } from 'autoreason/testing';
import { type RunningWorker, startWorker } from 'autoreason/worker';
import { createRunWorkflow, type Draft, type RunSpec, resolveSpec, type Strategy } from 'autoreason/workflows';
import { z } from 'zod';

assert.deepEqual(parseRanking('RANKING: Y, X', ['X', 'Y']), ['Y', 'X']);
assert.equal(tally([['AB', 'A', 'B']]).winner, 'AB');
assert.equal(mcnemar(0, 5), 0.0625);

assert.equal(defineTool('twice', (value: number) => 2 * value).run?.(2), 4);

const once: Strategy<Draft> = {
  name: 'once',
  roles: () => ['author'],
  maxPasses: 0,
  async start({ spec, ask, check }) {
    const { text } = await ask({ role: 'author', prompt: spec.task, form: { name: 'document' } });
    const draft: Draft = { text, failures: await check(text, 'draft') };
    return { state: draft, best: draft };
  },
  pass: async (_, draft) => ({ state: draft, best: draft, stop: 'unchanged' }),
};
const request: RunRequest = { task: 'Write a notice.', model: 'scripted', checks: { functions: ['calm'] } };
const spec: RunSpec = resolveSpec({ ...request, strategy: 'once' }, { strategies: [once] });
assert.equal(spec.maxPasses, 0);
assert.equal(typeof createRunWorkflow({ strategies: [once] }), 'function');

// @ts-expect-error Types that had decayed to `any` would let this through.
assert.throws(() => resolveSpec({ ...request, maxPasses: 'many' }));

const model = await startScriptedModel();
const calm: CheckFunction = (text) => (text.includes('!!') ? 'Calm down.' : null);
const options: ActivityOptions = { env: { ...process.env, OPENAI_BASE_URL: model.baseUrl }, checks: { calm } };
assert.equal(typeof createActivities(options).callModel, 'function');

const worker: RunningWorker = await startWorker({ ...options, taskQueue: 'consumer' });
const client = new Autoreason(options);
try {
  const result: RunResult = await client.run(request, { taskQueue: 'consumer' });
  assert.equal(result.stopReason, 'converged');
  assert.equal(result.usage.calls, model.calls.length);
  const typed = await client.run({ ...request, strategy: 'single', schema: z.object({ count: z.number() }) });
  const count: number | undefined = typed.succeeded ? typed.value.count : undefined;
  // @ts-expect-error A result has a value only once it is known to have succeeded.
  assert.throws(() => typed.value.count);
  assert.equal(count, undefined);
  const verifier: VerifyFunction = () => ({ status: 'SUCCESS', evidence: '42' });
  const trace = await new Reasoner({ ...options, model: 'scripted', verifier }).reason('What is 6 times 7?');
  assert.match(trace.final_solution ?? '', /42/);
} finally {
  await client.close();
  await worker.stop();
  await model.close();
}
