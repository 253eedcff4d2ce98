import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../src/files/package-files.js';
import { BUILT_IN_REGISTRY } from '../../src/strategies/registry.js';
import { resolveSpec } from '../../src/strategies/spec.js';
import { useLab } from '../support/lab.js';
import { RUNS_SLOW_TESTS, slowTest } from '../support/slow.js';
import { readPacked, restoreHome } from './open-jobs/home.mjs';
import { openStage } from './open-jobs/stage.mjs';
import { ADDED, recordedCalls, replay, rewordedBundle } from './rewording.js';

const lab = useLab();
const fixture = (name) => packageFile(`test/fixtures/format-1/open-jobs/${name}`);
const newFolder = () => mkdtempSync(join(lab.folder, 'stage-'));
const released = readPacked(fixture('histories.json.br'));
const releasedOutcomes = JSON.parse(readFileSync(fixture('outcomes.json'), 'utf8'));
const inputOf = ({ history }) =>
  JSON.parse(Buffer.from(history.events[0].workflowExecutionStartedEventAttributes.input.payloads[0].data, 'base64'));

/** Takes the jobs in a folder to their ends with today's code. */
async function finished(folder, more) {
  const stage = await openStage(packageFile(''), folder, lab.env, 1);
  try {
    const outcomes = await stage.finish();
    await more?.(stage);
    return { outcomes, histories: await stage.histories() };
  } finally {
    await stage.close();
  }
}

/** As a spec that was stored before any of today's prompts existed. */
async function runWithoutPrompts({ client, queue }) {
  const spec = { ...resolveSpec({ task: 'Write a notice.', model: 'autoreason', maxPasses: 1 }), prompts: {} };
  const { workflow } = (await client.session.cluster()).client;
  await workflow.execute('autoreasonRun', { workflowId: 'no-prompts', taskQueue: queue, args: [{ spec }] });
}

let upgraded;
let current;
beforeAll(async () => {
  const [oldHome, newHome] = [newFolder(), newFolder()];
  restoreHome(readPacked(fixture('home.json.br')), oldHome);
  upgraded = await finished(oldHome);
  if (!RUNS_SLOW_TESTS) return;
  const stage = await openStage(packageFile(''), newHome, lab.env, 1);
  await stage.interrupt().finally(stage.close);
  current = await finished(newHome, runWithoutPrompts);
}, 480_000);

slowTest('the first release recorded every strategy that it had, and there is a scenario for each of today', () => {
  const names = BUILT_IN_REGISTRY.strategies.map(({ name }) => name);
  expect(new Set(current.histories.map((one) => inputOf(one).spec.strategy))).toEqual(new Set(names));
  expect(new Set(released.map((one) => inputOf(one).spec.strategy)).size).toBe(12);
});

test('jobs that the first release left open end as it would have ended them, with the same further calls', () => {
  expect(upgraded.outcomes).toEqual(releasedOutcomes);
});

test('no call that was answered before the upgrade is made again', () => {
  for (const [id, { calls, sent }] of Object.entries(upgraded.outcomes)) {
    const answered = released
      .filter(({ workflowId }) => workflowId.split('/')[0] === id)
      .flatMap(({ history }) => history.events.flatMap((event) => event.activityTaskCompletedEventAttributes ?? []))
      .filter(({ result }) => Buffer.from(result?.payloads?.[0].data ?? '', 'base64').includes('"finishReason"'));
    expect([id, answered.length + sent.length]).toEqual([id, calls]);
  }
});

describe('with every prompt, instruction, message and label reworded', () => {
  // Steps are names that programs read in exports, and release 1.0 made its activity ids of them.
  const steps = released.flatMap(recordedCalls).map(({ step }) => step);
  const isStep = (text, file) => file.startsWith('strategies') && steps.some((step) => step.includes(text));
  const isFrozen = (file) => file.startsWith('workflows/format-1/');

  async function expectSameCalls(code, histories) {
    const results = await replay(code, histories);
    expect(results.filter(({ error }) => error).map(({ workflowId, error }) => `${workflowId}: ${error}`)).toEqual([]);
    const sized = ({ prompt, maxTokens }) => ({ prompt, maxTokens });
    for (const [index, { workflowId, calls }] of results.entries()) {
      expect(
        calls.map(({ request }) => sized(request)),
        workflowId,
      ).toEqual(recordedCalls(histories[index]).map(sized));
      expect(calls.filter(({ label }) => !label.includes(ADDED))).toEqual([]);
    }
  }

  test('histories of the first release replay with the same prompts, as it left them and as they ended', async () => {
    const code = await rewordedBundle(newFolder(), (text, file) => isFrozen(file) || isStep(text, file));
    await expectSameCalls(code, [...released, ...upgraded.histories]);
  });

  slowTest("today's histories do too, even with other names for steps and other figures for reserves", async () => {
    const code = await rewordedBundle(newFolder(), (text, file) => isFrozen(file) || text.startsWith('sample '));
    const resized = code.replaceAll('framingTokens: 256', 'framingTokens: 999');
    expect(resized).not.toBe(code);
    await expectSameCalls(resized, current.histories);
  });

  test('the runs near a cap would not replay if their wording were not frozen', async () => {
    const code = await rewordedBundle(
      newFolder(),
      (text, file) => isStep(text, file) || file.endsWith('format-1/index.js'),
    );
    const histories = released.filter(({ workflowId }) => ['improve', 'token-cap', 'cost-cap'].includes(workflowId));
    expect((await replay(code, histories)).map(({ workflowId, error }) => [workflowId, error?.name])).toEqual([
      ['cost-cap', 'DeterminismViolationError'],
      ['improve', undefined],
      ['token-cap', 'DeterminismViolationError'],
    ]);
  });
});
