import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until, useLab } from '../support/lab.js';

const lab = useLab();
lab.workerOptions = { config: { probeAfter: '100ms', providers: { openai: { parkAfter: '1ms' } } } };
const eventsOf = async (handle) => (await handle.record()).events.map(({ type }) => type);
/** Long enough for several more probes. */
const QUIET_MS = 3000;

test('a run that parks on unusable replies does not probe, since time cannot cure them', async () => {
  const { result, calls, handle } = await lab.run({ strategy: 'single', reasks: 1 }, () => '');
  await sleep(QUIET_MS);
  expect([result.parked.cause, calls.length, await eventsOf(handle)]).toEqual(['replies', 2, ['park']]);
  await handle.stop();
});

test('probes that may be billed are few', async () => {
  const { calls, handle } = await lab.run({ strategy: 'single' }, () => ({ cut: 'midway' }));
  await until(async () => (await eventsOf(handle)).filter((type) => type === 'park').length === 4);
  await sleep(QUIET_MS);
  expect(await handle.current()).toMatchObject({ status: 'parked', usage: { lost: { calls: calls.length } } });
  expect((await eventsOf(handle)).filter((type) => type === 'probe')).toHaveLength(3);
  await handle.stop();
});

test('probes keep to the budget', async () => {
  const { calls, handle } = await lab.run({ strategy: 'single', maxCalls: 2 }, () => ({ cut: 'midway' }));
  await until(async () => (await handle.header()).stopReason === 'budget');
  expect(calls).toHaveLength(2);
});

test('so are those that pay one model and then find its fallback down', async () => {
  const request = { strategy: 'single', model: 'own', fallbackModel: 'spare' };
  const { calls, handle } = await lab.run(request, ({ model }) =>
    model === 'own' ? { cut: 'midway' } : { status: 402 },
  );
  await until(async () => (await eventsOf(handle)).filter((type) => type === 'park').length === 4);
  await sleep(QUIET_MS);
  expect(calls.map(({ model }) => model).join()).toBe(Array(4).fill('own,spare').join());
  await handle.stop();
});
