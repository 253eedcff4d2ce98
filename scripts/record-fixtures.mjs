// Records what users store, under the scripted model, as fixtures of the current format. It never overwrites a format.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { startScriptedModel } from 'autoreason/testing';
import { here, inScratch, TASK } from '../bench/rig.mjs';
import { FORMAT } from '../dist/core/job/record.js';

const target = here(`../test/fixtures/format-${FORMAT}`);
if (existsSync(join(target, 'histories')))
  throw new Error(`${target} has been recorded. A released format stays as it is.`);

const once = new Set();
const first = (name) => !once.has(name) && once.add(name);
const model = await startScriptedModel({
  peak: 1,
  script({ role, model: name, prompt }) {
    if (name === 'unpaid' && role === 'synthesizer') return { status: 402, body: { error: { message: 'No credit.' } } };
    if (prompt.includes('Row 3.')) return new Promise(() => {});
    if (role === 'judge' && first('unreadable')) return 'No verdict.';
    if (role === 'synthesizer' && first('cut')) return { cut: 'midway' };
  },
});

await inScratch(model.baseUrl, async ({ client, env }) => {
  const { workflow } = (await client.session.cluster()).client;
  mkdirSync(join(target, 'histories'), { recursive: true });
  const saveHistory = async (name, id = name) => {
    const json = historyToJSON(await workflow.getHandle(id).fetchHistory()).replaceAll(`@${hostname()}`, '@host');
    const { events } = JSON.parse(json, (key, value) => (key === 'stackTrace' ? undefined : value));
    writeFileSync(
      join(target, 'histories', `${name}.json`),
      `${JSON.stringify({ workflowId: id, history: { events } })}\n`,
    );
  };

  const finished = await client.start({ task: TASK, maxWords: 50, maxCalls: 99, maxTime: '1h' }, { id: 'finished' });
  await finished.guide('Be polite.');
  await finished.result();
  await client.run({ task: TASK, model: 'unpaid' }, { id: 'parked' });
  await client.run({ task: TASK, strategy: 'self-refine', evaluate: true, evaluators: 1 }, { id: 'self-refine' });
  await client.run({ task: 'What is 6 times 7?', strategy: 'reason', verifier: 'javascript' }, { id: 'reason' });
  const input = [1, 2, 3, 4, 5].map((row) => ({ id: `r${row}`, task: `Row ${row}.` }));
  const batch = await client.startBatch(
    { input, strategy: 'improve', maxPasses: 1, maxCalls: 10 },
    { id: 'mid-batch', concurrency: 1 },
  );
  while (!(await batch.header()).active.includes(3)) await sleep(100);

  for (const id of ['finished', 'parked', 'self-refine', 'reason', 'mid-batch']) await saveHistory(id);
  await saveHistory('row', 'mid-batch/2');
  writeFileSync(join(target, 'export.json'), `${JSON.stringify(await finished.record())}\n`);
  cpSync(join(env.AUTOREASON_HOME, 'jobs'), join(target, 'home/jobs'), {
    recursive: true,
    filter: (path) => !/\.lock/.test(path),
  });
});
await model.close();
