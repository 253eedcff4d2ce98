import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { packageFile } from '../../src/files/package-files.js';
import { storedSequences } from '../../src/store/job-values.js';
import { TASK, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

vi.setConfig({ testTimeout: 240_000 });
const lab = useLab();
mkdirSync(join(lab.folder, 'node_modules'));
symlinkSync(packageFile(''), join(lab.folder, 'node_modules/autoreason'));

/** The flags for a strategy that makes a first draft, and then passes with this body. */
function plugin(name, pass) {
  lab.write(
    `${name}.mjs`,
    `import { firstDraft } from 'autoreason/strategies';
    const start = async (context) => ({ state: null, best: await firstDraft(context) });
    export default { name: '${name}', roles: () => ['author'], maxPasses: 1, start, async pass(context) { ${pass} } };`,
  );
  return ['--strategy', name, '--config', lab.write(`${name}.yaml`, `plugins: [${name}.mjs]`)];
}

const listed = async (id) => (await lab.cli(['list', '--json'])).json().find((job) => job.id === id);

async function statusInTemporal(id) {
  const { client } = await lab.client().session.cluster();
  return (await client.workflow.getHandle(id).describe()).status.name;
}

/** Kills a job amid its first pass. */
async function interrupted(args, flags) {
  const model = await lab.model(({ index }) => (index === 0 ? 'The first draft.' : new Promise(() => {})));
  const command = lab.start([...args, ...flags], model.env);
  await until(() => model.calls.length === 2);
  command.child.kill('SIGKILL');
  await command.done;
  return model;
}

slowTest.each([
  ['run', ['--task', TASK]],
  ['batch', [lab.write('rows.csv', `task\n"${TASK}"`)]],
])('stop ends a %s whose workflow task keeps failing', async (kind, input) => {
  const model = await interrupted([kind, ...input, '--id', kind], plugin('changed', 'return start(context);'));
  // Its history no longer replays.
  plugin('changed', "await context.describeVerifier('python');");
  const command = lab.start(['resume', kind], model.env);
  await until(() => /is waiting.*steps have changed/.test(command.output.stderr));
  expect((await listed(kind)).status).toBe('running');

  const stopped = await lab.cli(['stop', kind]);
  expect(stopped).toMatchObject({ status: 0, stderr: expect.stringMatching(/ended by force.*steps have changed/) });
  expect((await command.done).status).toBe(1);
  expect(await statusInTemporal(kind)).toBe('TERMINATED');
  expect(await listed(kind)).toMatchObject({ stopReason: 'stopped', usage: { calls: 1, lost: { calls: 1 } } });
});

slowTest('stop ends a run whose plug-in is gone, and keeps its best draft', async () => {
  await interrupted(['run', '--task', TASK, '--id', 'gone'], plugin('gone', 'return start(context);'));
  rmSync(join(lab.folder, 'gone.mjs'));

  const stopped = await lab.cli(['stop', 'gone', '--json']);
  expect(stopped.stderr).toMatch(/ended by force.*gone\.mjs/);
  expect(stopped.json()).toMatchObject({ stopReason: 'stopped', text: 'The first draft.' });
  expect(await statusInTemporal('gone')).toBe('TERMINATED');
});

slowTest('a run whose end Temporal refuses is never listed as completed', async () => {
  const model = await lab.model();
  const pass = "context.warn({ code: 'long', message: 'x'.repeat(2_500_000) }); return start(context);";
  const command = lab.start(['run', '--task', TASK, '--id', 'refused', ...plugin('large', pass)], model.env);
  await until(() => storedSequences(join(lab.home, 'jobs/refused')).includes(2));
  expect((await listed('refused')).status).not.toBe('completed');

  await lab.cli(['stop', 'refused']);
  expect((await command.done).status).toBe(1);
  expect(await statusInTemporal('refused')).not.toBe('RUNNING');
  expect(await listed('refused')).toMatchObject({ stopReason: 'stopped', usage: { calls: 2 } });
});
