import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { wasWaiting } from '../../src/core/job/calls.js';
import { firstPayload } from '../../src/temporal/payloads.js';
import { latch, useLab } from '../support/lab.js';

const lab = useLab();
const DELAY_MS = 300;
let onWaitingBeat;

/** Holds back a heartbeat that says "waiting", as a slow key service or network would. */
const codec = {
  async encode(payloads) {
    if (onWaitingBeat && payloads.some(({ data }) => Buffer.from(data ?? []).includes('"waiting":true'))) {
      onWaitingBeat();
      await sleep(DELAY_MS);
    }
    return payloads;
  },
  decode: async (payloads) => payloads,
};
lab.workerOptions = { codec, config: { providers: { openai: { maxConcurrent: 1 } } } };

test('a call that has been sent is not shown as waiting, though its last heartbeat from the wait came late', async () => {
  const { client } = await lab.client().session.cluster();
  const [firstSent, secondWaits] = [latch(), latch()];
  const first = lab.run({ strategy: 'single' }, async () => {
    firstSent.open();
    await secondWaits.opened;
  });
  await firstSent.opened;
  onWaitingBeat = secondWaits.open;

  const waiting = [];
  await lab.run({ strategy: 'single' }, async () => {
    await sleep(2 * DELAY_MS);
    for await (const { workflowId } of client.workflow.list()) {
      const { raw } = await client.workflow.getHandle(workflowId).describe();
      for (const call of raw.pendingActivities)
        waiting.push(wasWaiting(await firstPayload(client, call.heartbeatDetails)));
    }
  });
  await first;
  // Had the worker died then, a call shown as waiting would not have been charged.
  expect(new Set(waiting)).toEqual(new Set([false]));
});
