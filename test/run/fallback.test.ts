import { expect, test } from 'vitest';
import { TASK, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const prices = { cheap: { input: 1, output: 1 }, dear: { input: 1000, output: 1000 } };
lab.workerOptions = { config: { prices } };
const modelsIn = async (handle) => (await handle.record()).calls.map(({ request }) => request.model);
const whenOwn = (reply) => (call) => (call.model === 'own' ? reply : undefined);

test.each([
  ['is down', { status: 503 }],
  ['cuts the connection', { cut: 'midway' }],
  ['is out of credit', { status: 402 }],
])('when the model %s, a fallback takes the calls, and the record names it', async (_, reply) => {
  const request = { strategy: 'improve', maxPasses: 2, model: 'own', fallbackModel: 'spare' };
  const { result, calls, handle } = await lab.run(request, whenOwn(reply));
  expect([result.stopReason, await modelsIn(handle)]).toEqual(['max-passes', ['spare', 'spare', 'spare']]);
  expect(calls.slice(-3).map(({ model }) => model)).toEqual(['spare', 'spare', 'spare']);
  expect(result.usage.lost?.calls).toBe(reply.cut ? 1 : undefined);
  expect(result.warnings.map(({ code }) => code)).toContain('fallback');
});

test.each([
  ['a filtered reply', { finishReason: 'content_filter' }, ['own', 'spare', 'own']],
  ['a refusal', { content: null, message: { refusal: 'I cannot.' } }, ['own', 'spare', 'own']],
  [
    'flagged input',
    { status: 403, body: { error: { code: 403, message: 'Flagged.', metadata: { reasons: ['violence'] } } } },
    ['spare', 'own'],
  ],
])('after %s, a fallback takes that call alone', async (_, reply, answered) => {
  const request = { strategy: 'improve', maxPasses: 1, model: 'own', fallbackModel: 'spare' };
  const { result, handle } = await lab.run(request, ({ index }) => (index === 0 ? reply : undefined));
  expect([result.stopReason, await modelsIn(handle)]).toEqual(['max-passes', answered]);
});

test('fallbacks are tried in order, the run parks when the last has no credit, and a bad key is never hidden', async () => {
  const request = { strategy: 'single', model: 'own', fallbackModel: ['second', 'third'] };
  const broke = await lab.run(request, () => ({ status: 402 }));
  expect([broke.result.parked.cause, broke.calls.map(({ model }) => model)]).toEqual([
    'credit',
    ['own', 'second', 'third'],
  ]);
  await broke.handle.stop();
  const locked = await lab.run(request, whenOwn({ status: 401 }));
  expect([locked.result.parked.cause, locked.calls.length]).toEqual(['key', 1]);
  await locked.handle.stop();
});

test("a fallback's call is reserved at its own price, which a cost cap needs", async () => {
  const request = { strategy: 'single', model: 'cheap', fallbackModel: 'dear', maxCost: 1 };
  const { result, calls } = await lab.run(request, ({ model }) => (model === 'cheap' ? { status: 402 } : undefined));
  expect([result.stopReason, calls.map(({ model }) => model)]).toEqual(['budget', ['cheap']]);
  await expect(lab.run({ ...request, fallbackModel: 'unlisted' })).rejects.toThrow(/price of "unlisted" is unknown/);
});

slowTest(
  'the command takes several fallbacks and a reasoning effort, and the config an effort for each role',
  async () => {
    const model = await lab.model((call) => (call.model === 'third' ? undefined : { status: 402 }));
    const flags = ['--fallback-model', 'second', '--fallback-model', 'third', '--reasoning-effort', 'low'];
    expect((await lab.cli(['run', '--task', TASK, '--strategy', 'single', ...flags], model.env)).status).toBe(0);
    expect(model.calls.map(({ body }) => `${body.model} ${body.reasoning_effort}`)).toEqual([
      'scripted low',
      'second low',
      'third low',
    ]);

    const config = lab.write('effort.yaml', 'reasoningEffort: { judge: high }');
    await lab.cli(['run', '--task', TASK, '--max-passes', '1', '--model', 'third', '--config', config], model.env);
    expect(model.calls.slice(3).map(({ body }) => body.reasoning_effort)).toEqual([
      ...Array(4),
      'high',
      'high',
      'high',
    ]);
  },
);
