// Records what users store with a release: node scripts/record-fixtures.mjs BUILT_CHECKOUT FORMAT
// Histories hold the host's name and the checkout's path, so give both neutral ones. It needs Python's sqlite3.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { Autoreason } from 'autoreason';
import { startTestWorker } from 'autoreason/testing';
import { exportsOf, filesOfHome, restoreHome, writePacked } from '../test/formats/open-jobs/home.mjs';
import { openStage } from '../test/formats/open-jobs/stage.mjs';

const inTests = (path) => fileURLToPath(new URL(`../test/${path}`, import.meta.url));
const [root, format] = [resolve(process.argv[2]), Number(process.argv[3])];
const target = inTests(`fixtures/format-${format}/open-jobs`);
if (existsSync(target)) throw new Error(`${target} has been recorded. A released format stays as it is.`);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(OPENAI|TEMPORAL)_/.test(name)));
const [before, after] = [1, 2].map(() => mkdtempSync(join(tmpdir(), 'autoreason-')));

async function onStage(folder, work) {
  const stage = await openStage(root, folder, env, format);
  return work(stage).finally(stage.close);
}

async function teamHistory() {
  const worker = await startTestWorker({
    workflowsPath: inTests('formats/open-jobs/team-workflow.mjs'),
    script: ({ model }) => (model === 'unpaid' ? { status: 402 } : undefined),
  });
  try {
    const team = await worker.client.workflow.start('publish', { workflowId: 'team', taskQueue: worker.taskQueue });
    await team.result();
    return { workflowId: 'team', history: JSON.parse(historyToJSON(await team.fetchHistory())) };
  } finally {
    await worker.close();
  }
}

try {
  const histories = await onStage(before, (stage) => stage.interrupt().then(stage.histories));
  const compact =
    'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript("pragma journal_mode=delete; vacuum")';
  execFileSync('python3', ['-c', compact, join(before, 'home/server/temporal.db')]);
  const files = filesOfHome(before);

  // What the release itself makes of these jobs is what every later one must make of them.
  restoreHome(files, after);
  const reader = new Autoreason({ env: { ...env, AUTOREASON_HOME: join(after, 'home') }, config: {} });
  const exports = await exportsOf(reader).finally(() => reader.close());
  const outcomes = await onStage(after, (stage) => stage.finish());
  const team = await teamHistory();

  mkdirSync(target, { recursive: true });
  for (const [name, value] of Object.entries({ histories, home: files, exports, team }))
    writePacked(join(target, `${name}.json.br`), value);
  const lines = Object.entries(outcomes).map(([id, outcome]) => `  "${id}": ${JSON.stringify(outcome)}`);
  writeFileSync(join(target, 'outcomes.json'), `{\n${lines.join(',\n')}\n}\n`);
} finally {
  for (const folder of [before, after]) rmSync(folder, { recursive: true, force: true });
}
