import { expect, test } from 'vitest';
import { runningServer } from '../../src/local/server/record.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();

async function pendingCalls(id) {
  const client = lab.client();
  const { raw } = await (await client.session.cluster()).client.workflow.getHandle(id).describe();
  await client.close();
  return raw.pendingActivities.length;
}

test.each([...slowCases(['the worker', false]), ['the worker and the server', true]])(
  'SIGKILL of %s amid the judges costs only the call in flight',
  async (_, killsServer) => {
    const id = `killed-${killsServer}`;
    const undisturbed = (await lab.run({ seed: 5 })).result;
    const never = latch();
    // Calls 10 to 12 are the judges of pass 2. Two are answered, and the third is in flight at the kill.
    const model = await lab.model(({ index }) => (index === 12 ? never.opened : undefined));
    const command = lab.start(['run', '--task', TASK, '--id', id, '--seed', '5'], model.env);
    await until(async () => model.calls.length === 13 && (await pendingCalls(id)) === 1);
    command.child.kill('SIGKILL');
    if (killsServer) process.kill(runningServer(lab.home).pid, 'SIGKILL');
    await command.done;
    expect((await lab.cli(['show', id, '--json'])).json()).toMatchObject({
      status: 'interrupted',
      passes: [{ pass: 1 }],
    });

    const resumed = (await lab.cli(['resume', id, '--json'], model.env)).json();
    const { lost, ...usage } = resumed.usage;
    expect({ ...resumed, usage }).toEqual({ ...undisturbed, id });
    expect(lost.calls).toBe(1);
    expect(model.calls).toHaveLength(26);
    expect(model.calls[13].prompt).toBe(model.calls[12].prompt);
  },
);

slowTest('a call lost to a kill counts against the cap', async () => {
  const never = latch();
  const model = await lab.model(({ index }) => (index === 2 ? never.opened : undefined));
  const command = lab.start(
    ['run', '--task', TASK, '--id', 'capped', '--strategy', 'improve', '--max-calls', '4'],
    model.env,
  );
  await until(() => model.calls.length === 3);
  command.child.kill('SIGKILL');
  await command.done;
  const resumed = (await lab.cli(['resume', 'capped', '--json'], model.env)).json();
  expect([resumed.stopReason, resumed.usage.calls, model.calls.length]).toEqual(['budget', 3, 4]);
});
