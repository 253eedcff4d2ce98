import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createActivities } from '../../src/activities/index.js';
import { packageFile } from '../../src/files/package-files.js';
import { RunStore } from '../../src/store/store.js';
import { resolveSpec } from '../../src/strategies/spec.js';
import { TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
mkdirSync(join(lab.folder, 'node_modules'));
symlinkSync(packageFile(''), join(lab.folder, 'node_modules/autoreason'));

// To a worker without it, this plug-in is what a newer release is: a known strategy with an unknown setting.
lab.write(
  'newer.mjs',
  `import { firstDraft, z } from 'autoreason/strategies';
  const start = async (context) => ({ state: null, best: await firstDraft(context), output: context.spec.tone });
  const settings = { tone: { schema: z.string(), description: 'The tone.' } };
  export default { name: 'single', settings, roles: () => ['author'], maxPasses: 0, start, pass: start };`,
);
const newer = ['--config', lab.write('newer.yaml', 'plugins: [newer.mjs]')];
const job = ['--strategy', 'single', '--tone', 'warm', ...newer];
const LEAVES = /does not know the setting "tone", so it leaves the job/;

function startWorker(env, ...args) {
  const worker = lab.start(['worker', ...args], env);
  onTestFinished(() => worker.child.kill('SIGKILL'));
  return worker;
}

slowTest(
  'a worker leaves a run and a row whose settings it does not know, says so, and a newer one finishes them',
  async () => {
    const model = await lab.model();
    const queue = ['--task-queue', 'mixed'];
    const older = startWorker(model.env, ...queue);
    const run = lab.start(['run', '--task', TASK, '--id', 'run', '--json', ...job, ...queue], model.env);
    const batch = lab.start(['batch', lab.write('rows.csv', `task\n"${TASK}"`), ...job, ...queue], model.env);
    await until(() => [older, run, batch].every(({ output }) => LEAVES.test(output.stderr)));
    expect([(await lab.cli(['show', 'run', '--json'])).json().status, model.calls]).toEqual(['running', []]);

    older.child.kill('SIGKILL');
    startWorker(model.env, ...queue, ...newer);
    for (const { done } of [run, batch])
      expect((await done).json()).toMatchObject({ status: 'completed', output: 'warm' });
  },
  240_000,
);

slowTest("a job's own worker is not started on settings that it does not know", async () => {
  const model = await lab.model(() => ({ status: 402, body: { error: { message: 'No credit.' } } }));
  expect((await lab.cli(['run', '--task', TASK, '--id', 'own'], model.env)).status).toBe(3);
  const store = new RunStore(lab.home);
  await store.replaceSpec('own', { ...store.spec('own'), tone: 'warm' });
  expect(await lab.cli(['resume', 'own'], model.env)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(LEAVES),
  });
  expect(model.calls).toHaveLength(1);
});

test('input that is no spec still fails its run, and a spec that lacks a prompt gets the default', async () => {
  const model = await lab.model();
  startWorker(model.env, '--task-queue', 'plain');
  const { workflow } = (await lab.client().session.cluster()).client;
  const execute = (workflowId, spec) =>
    workflow.execute('autoreasonRun', { workflowId, taskQueue: 'plain', args: [{ spec }] });
  const spec = resolveSpec({ task: TASK, model: 'any', maxPasses: 1 });
  for (const [id, wrong] of Object.entries({
    request: { task: TASK, maxPases: 1 },
    type: { ...spec, judges: 'many' },
  })) {
    await expect(execute(id, wrong)).rejects.toMatchObject({ cause: { type: 'InputError' } });
  }

  await execute('whole', spec);
  const prompts = model.calls.splice(0).map(({ prompt }) => prompt);
  await execute('bare', { ...spec, prompts: {} });
  expect(model.calls.map(({ prompt }) => prompt).sort()).toEqual(prompts.sort());
});

test.each([
  ['callModel', { form: { name: 'text' }, serviceLevel: 'slow' }, 'the option "serviceLevel"'],
  ['callModel', { form: { name: 'sonnet' } }, 'the form of reply "sonnet"'],
  ['checkDraft', { checks: { rhyme: true } }, 'the setting "rhyme"'],
  ['checkDraft', { checks: { preserve: ['rhyme'] } }, 'the value "rhyme"'],
  ['testProgram', { cases: [], seconds: 5 }, 'the option "seconds"'],
  ['testProgramStrictly', { cases: ['assert f()', { stdout: 1, stderr: 1 }] }, 'the setting "stderr"'],
])('%s does nothing with input that it knows only in part: %j', async (name, request, unknown) => {
  await expect(createActivities({ config: {}, env: {} })[name](request)).rejects.toMatchObject({
    name: 'WorkerTooOldError',
    message: expect.stringContaining(unknown),
  });
});
