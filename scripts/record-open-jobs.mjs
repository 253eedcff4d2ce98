// Records open jobs with a release: node scripts/record-open-jobs.mjs BUILT_CHECKOUT test/fixtures/format-N/open-jobs
// Histories hold the host's name and the checkout's path, so give both neutral ones. It needs Python's sqlite3.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { filesOfHome, restoreHome, writePacked } from '../test/formats/open-jobs/home.mjs';
import { openStage } from '../test/formats/open-jobs/stage.mjs';

const [root, target] = process.argv.slice(2).map((path) => resolve(path));
if (existsSync(target)) throw new Error(`${target} has been recorded. A released format stays as it is.`);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(OPENAI|TEMPORAL)_/.test(name)));
const [before, after] = [1, 2].map(() => mkdtempSync(join(tmpdir(), 'autoreason-')));

async function onStage(folder, work) {
  const stage = await openStage(root, folder, env);
  return work(stage).finally(stage.close);
}

try {
  const histories = await onStage(before, (stage) => stage.interrupt().then(stage.histories));
  const compact =
    'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript("pragma journal_mode=delete; vacuum")';
  execFileSync('python3', ['-c', compact, join(before, 'home/server/temporal.db')]);
  const files = filesOfHome(before);

  // What the release itself makes of these jobs is what every later one must make of them.
  restoreHome(files, after);
  const outcomes = await onStage(after, (stage) => stage.finish());

  mkdirSync(target, { recursive: true });
  writePacked(join(target, 'histories.json.br'), histories);
  writePacked(join(target, 'home.json.br'), files);
  const lines = Object.entries(outcomes).map(([id, outcome]) => `  "${id}": ${JSON.stringify(outcome)}`);
  writeFileSync(join(target, 'outcomes.json'), `{\n${lines.join(',\n')}\n}\n`);
} finally {
  for (const folder of [before, after]) rmSync(folder, { recursive: true, force: true });
}
