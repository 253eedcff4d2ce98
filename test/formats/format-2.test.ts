import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/config.js';
import { readTaskFile } from '../../src/config/task-file.js';
import { builtFile, packageFile } from '../../src/files/package-files.js';
import { bundleWorkflows } from '../../src/worker/bundle.js';
import { installRuntime } from '../../src/worker/runtime.js';
import { useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { exportsOf, readPacked, restoreHome } from './open-jobs/home.mjs';
import { openStage } from './open-jobs/stage.mjs';

const lab = useLab();
const fixture = (name) => packageFile(`test/fixtures/format-2/${name}`);
const packed = (name) => readPacked(fixture(`open-jobs/${name}.json.br`));

function restoredFolder() {
  const folder = mkdtempSync(join(lab.folder, 'stage-'));
  restoreHome(packed('home'), folder);
  return folder;
}

async function failedReplays(workflowBundle, histories) {
  installRuntime({});
  const failed = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories))
    if (error) failed.push([workflowId, error.name]);
  return failed;
}

test('the committed histories replay, and one that the code does not match is caught', async () => {
  const histories = packed('histories');
  const types = histories.map(({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType);
  expect(new Set(types.map(({ name }) => name)).size).toBeGreaterThanOrEqual(3);
  const run = histories.find(({ workflowId }) => workflowId === 'approval');
  const tampered = JSON.parse(JSON.stringify(run).replace('"callModel"', '"another"'));
  expect(await failedReplays({ codePath: builtFile('workflow-bundle.js') }, [...histories, tampered])).toEqual([
    ['approval', 'DeterminismViolationError'],
  ]);
});

slowTest("the history of a team's workflow that calls refine replays", async () => {
  const code = await bundleWorkflows(packageFile('test/formats/open-jobs/team-workflow.mjs'));
  expect(await failedReplays({ code }, [packed('team')])).toEqual([]);
});

test('the committed store opens whole, and gives the committed exports', async () => {
  const client = lab.client({ AUTOREASON_HOME: join(restoredFolder(), 'home') });
  const committed = packed('exports');
  expect(committed.reviewed.runs.map(({ decisions }) => decisions[0].decision)).toEqual([
    'accepted',
    'rejected',
    'sent-back',
  ]);
  expect(await exportsOf(client)).toMatchObject(committed);
});

slowTest(
  'the jobs that it left open end as it would have ended them, with the same further calls',
  async () => {
    const stage = await openStage(packageFile(''), restoredFolder(), lab.env, 2);
    const outcomes = await stage.finish().finally(stage.close);
    expect(outcomes).toEqual(JSON.parse(readFileSync(fixture('open-jobs/outcomes.json'), 'utf8')));
  },
  480_000,
);

test('the committed config and task file open', async () => {
  expect(loadConfig(fixture('autoreason.yaml'), {})).toMatchObject({
    settings: { serviceTier: 'batch', fallbackModel: ['proxy:small'] },
    providers: { claude: { api: 'anthropic' } },
    notify: [{ secretEnv: 'HOOK_SECRET' }, { command: ['tee', 'notice.json'] }],
  });
  const { request } = readTaskFile(fixture('task.md'));
  expect(request).toMatchObject({ bySection: true, draft: expect.stringContaining('# Hours') });
  const { most } = await lab.client({}, { config: fixture('autoreason.yaml') }).forecast(request);
  expect(most.cost).toBeGreaterThan(0);
});
