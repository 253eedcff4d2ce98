// A large finished batch, made by running a few rows and copying their records in the store with other texts.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../dist/core/random.js';
import { RunStore } from '../dist/store/store.js';
import { edited, readmes } from './prose.mjs';

const REAL_ROWS = 3;
const BYTES = 12_000;
const corpus = readmes().join('\n\n');

/** Each draft is another stretch of real prose, and its result an edit of it. One result in a hundred is cut short. */
function textsOf(key) {
  const random = seededRandom(key);
  const start = Math.floor(random() * (corpus.length - BYTES));
  const draft = `# Document ${key}\n\n${corpus.slice(start, start + BYTES)}`.toWellFormed().trim();
  return { draft, result: edited(key % 100 === 0 ? draft.slice(0, BYTES / 4) : draft, random) };
}

export async function copiedBatch(client, home, id, total) {
  const rowOf = (key) => ({ id: `docs/document-${key}.md`, draft: textsOf(key).draft });
  const input = Array.from({ length: REAL_ROWS }, (_, index) => rowOf(index + 1));
  const batch = await client.startBatch({ input, template: 'Tighten this page.', maxPasses: 1 }, { id });
  await batch.result();
  const folder = join(home, 'jobs', id);
  const store = new RunStore(home);
  const real = [];
  for await (const { runId, row, text } of batch.rows()) {
    const header = store.header(runId);
    const values = JSON.stringify({ spec: store.spec(runId), checkpoints: store.checkpoints(header) });
    real.push({ runId, values, calls: store.loggedCalls(runId), draft: input[row - 1].draft, result: text });
  }
  if (real.length < REAL_ROWS || real.some(({ draft, result }) => !result || result === draft))
    throw new Error('The rows to copy were not all revised.');

  const [stored, handed, header] = ['input', 'handed', 'job'].map((name) =>
    JSON.parse(readFileSync(join(folder, `${name}.json`))),
  );
  for (let key = REAL_ROWS + 1; key <= total; key++) {
    await copyRow(store, real[key % REAL_ROWS], { runId: `${id}/${key}`, ...textsOf(key) });
    const cells = rowOf(key);
    const identity = { key, row: key, id: cells.id, hash: key };
    stored.rows.push({ ...identity, changed: false });
    handed.rows.push({ ...identity, page: 0 });
    appendFileSync(join(folder, 'input.jsonl'), `${JSON.stringify({ ...stored.rows.at(-1), cells })}\n`);
  }
  header.rows = { total, succeeded: total, failed: 0 };
  for (const [name, value] of Object.entries({ input: stored, handed, job: header }))
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(value));
}

/** The calls keep the texts of the row that is copied. A review passes over them, and unpacks none. */
async function copyRow(store, model, own) {
  const replaced = (json, part) => json.replaceAll(JSON.stringify(model[part]), () => JSON.stringify(own[part]));
  const { spec, checkpoints } = JSON.parse(['runId', 'draft', 'result'].reduce(replaced, model.values));
  for (const call of model.calls.values()) store.saveCall(own.runId, call);
  for (const checkpoint of checkpoints) await store.save(checkpoint, spec);
}
