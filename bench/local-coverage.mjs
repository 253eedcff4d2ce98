// Self-Refine with the local model on concept lists, with coverage checked by code.
// Usage: node bench/local-coverage.mjs FILE.jsonl, where each line is {"concepts": ["dog", "catch", ...]}.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Autoreason } from '../dist/client/index.js';
import { missingWords } from '../dist/core/checks/word-list.js';

const ROWS = 10;
/** No few-shot examples, and two criteria: the local model reads only about 120 tokens a second. */
const SETTINGS = {
  strategy: 'self-refine',
  model: 'local',
  maxPasses: 2,
  maxTokens: 400,
  reasks: 1,
  rubric: { coverage: 'It uses every concept.', sense: 'The story makes sense.' },
  checks: { wordList: 'Concepts' },
};

const [path] = process.argv.slice(2);
if (!path || !existsSync(path)) {
  console.error('Give the path of a JSON Lines file whose rows have "concepts", such as CommonGen-Hard.');
  process.exit(2);
}
const lines = readFileSync(path, 'utf8').trim().split('\n').slice(0, ROWS);
const rows = lines.map((line) => [...new Set(JSON.parse(line).concepts)]);

const home = mkdtempSync(join(tmpdir(), 'autoreason-bench-'));
const client = new Autoreason({ env: { ...process.env, AUTOREASON_HOME: home }, config: {} });
const started = Date.now();
const measured = [];
try {
  for (const concepts of rows) {
    measured.push(await measure(concepts));
    console.log(JSON.stringify({ row: measured.length, ...measured.at(-1) }));
  }
} finally {
  await client.close();
  await client.server.stop();
  rmSync(home, { recursive: true, force: true });
}

const sum = (key) => measured.reduce((total, row) => total + row[key], 0);
const share = (key) => `${sum(key)} of ${sum('concepts')} (${((100 * sum(key)) / sum('concepts')).toFixed(1)}%)`;
console.log(`Concepts covered in ${rows.length} rows`);
console.log(`  first draft: ${share('before')}\n  result:      ${share('after')}\n  last draft:  ${share('last')}`);
console.log(`${sum('calls')} calls in ${Math.round((Date.now() - started) / 1000)} s`);

async function measure(concepts) {
  const task = `Write a story of three sentences that uses these concepts.\nConcepts: ${concepts.join(', ')}`;
  const run = await client.start({ ...SETTINGS, task });
  // A run parks when the model rambles past every cap. What it has by then is its result.
  const { text, status, stopReason, usage } = await run.result();
  const { passes, calls, warnings } = await run.record();
  const drafts = passes.flatMap(({ candidates = [] }) => candidates.map((draft) => draft.text));
  const covered = (draft) => concepts.length - missingWords(draft ?? '', concepts).length;
  return {
    concepts: concepts.length,
    before: covered(drafts[0] ?? text),
    after: covered(text),
    last: covered(drafts.at(-1) ?? text),
    ended: stopReason ?? status,
    calls: usage.calls,
    unusable: calls.filter(({ result }) => result.fault).length,
    scores: passes.flatMap(({ total }) => total ?? []),
    warnings: warnings.map(({ code }) => code),
    firstDraft: drafts[0],
    text,
  };
}
