import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../src/core/errors.js';
import { startWorker } from '../../src/worker/index.js';
import { resolveSpec } from '../../src/workflows/index.js';
import { TASK, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const request = { task: TASK, model: 'any' };

slowTest("bad input to resolveSpec fails a team's own workflow, and is not retried", async () => {
  const workflowsPath = fileURLToPath(new URL('./own-workflow.mjs', import.meta.url));
  const worker = await startWorker({ env: lab.env, config: {}, taskQueue: 'team', drainMs: 0, workflowsPath });
  onTestFinished(() => worker.stop());
  const { client } = await lab.client().session.cluster();
  const options = { taskQueue: 'team', workflowId: 'own', retry: { initialInterval: 1 } };
  const run = (given) => client.workflow.execute('strategyOf', { ...options, args: [given] });

  expect(await run({ ...request, strategy: 'single' })).toBe('single');
  for (const [given, cause] of [
    [{ ...request, strategy: 'polish' }, 'polish'],
    [{ ...request, maxPasses: 'many' }, 'maxPasses'],
    [{ ...request, checks: { required: [{ pattern: '(' }] } }, 'required'],
    [{ ...request, maxCost: 1 }, 'price of "any"'],
    [{ task: TASK }, 'No model'],
    [null, 'The request'],
  ]) {
    await expect(run(given)).rejects.toMatchObject({
      cause: { type: 'InputError', nonRetryable: true, message: expect.stringContaining(cause) },
    });
  }
});

test('outside a workflow it throws an InputError', () => {
  expect(() => resolveSpec({ ...request, strategy: 'polish' })).toThrow(InputError);
});
