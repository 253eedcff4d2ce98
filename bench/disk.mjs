// The disk that a batch of whole tournaments takes, against the bytes of its replies. `node bench/disk.mjs [ROWS] [BALLOTS]`.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startScriptedModel } from 'autoreason/testing';
import { historyOf } from '../dist/client/hosting/job-history.js';
import { seededRandom, shuffled } from '../dist/core/random.js';
import { paragraphsOf, readmes } from './prose.mjs';
import { here, inScratch, report, TASK } from './rig.mjs';

const ROWS = Number(process.argv[2] ?? 200);
const PASSES = 3;
const BLOCK = 4096;
/** The mean sizes of the replies in the paper's recorded passes. */
const BYTES = { author: 5200, synthesizer: 3900, critic: 3400, judge: 3000 };
const ballotsPath = process.argv[3] ?? here('../../shared/data/paper/ballots.jsonl');

/** Code and tables compress better than sentences, and an ellipsis would be refused as a part left out. */
const isProse = (paragraph) => /^\p{Lu}[^<`|{…]{60,1500}\.$/u.test(paragraph) && !/\.\.\.| {3}/.test(paragraph);
const PROSE = [...new Set(readmes().flatMap(paragraphsOf))].filter(isProse);

/** No paragraph comes twice in a row of the batch. Neither the store nor Temporal shares a text between rows. */
function proseFor(key) {
  const paragraphs = shuffled(PROSE, seededRandom(Number(key)));
  return (bytes) => {
    let text = '';
    while (text.length < bytes) {
      if (paragraphs.length === 0) throw new Error('The prose has run out. Make fewer passes.');
      text += `${paragraphs.pop()}\n\n`;
    }
    return text.trim();
  };
}

/** Every reply is new prose. The judges cast the paper's recorded ballots, so that as many wins are narrow as there. */
function script(recorded) {
  const rows = new Map();
  return ({ role, prompt, draft, candidates }) => {
    const key = /notice (\d+)/.exec(prompt)[1];
    const row =
      rows.get(key) ?? rows.set(key, { prose: proseFor(key), random: seededRandom(Number(key), 'ballots') }).get(key);
    const text = row.prose(BYTES[role]);
    if (role === 'critic') row.ballots = [...recorded[Math.floor(row.random() * recorded.length)].ballots];
    if (role === 'author') Object.assign(row, { A: draft, B: text });
    if (role === 'synthesizer') row.AB = text;
    if (role !== 'judge') return role === 'critic' ? text : `<document>\n${text}\n</document>`;
    const labelOf = (name) => candidates.find((one) => one.text === row[name]).label;
    return `${text}\nRANKING: ${row.ballots.pop().map(labelOf).join(', ')}`;
  };
}

/** `blocks` counts folders too, as `du` does. */
function sizeOf(folder) {
  const all = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return {
    bytes: sum(all.filter((one) => one.isFile()).map(({ size }) => size)),
    blocks: sum(all.map(({ blocks }) => blocks * 512)),
  };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

/** What the rows' files took as plain JSON, as format 1 kept them: header, spec, calls, and one for each checkpoint. */
function plainSize(store, ids) {
  const files = ids.flatMap((id) => {
    const header = store.header(id);
    const checkpoints = store.checkpoints(header).map(({ progress, ...checkpoint }) => checkpoint);
    return [header, store.spec(id), [...store.loggedCalls(id).values()], ...checkpoints].map(bytesOf);
  });
  return { bytes: sum(files), blocks: (ids.length + sum(files.map((bytes) => Math.ceil(bytes / BLOCK)))) * BLOCK };
}

/** The bytes of the calls and checkpoints in the rows' histories, as they are and with every text written out. */
async function payloadSizes(temporal, ids) {
  const sizes = { abridged: 0, whole: 0, requests: 0 };
  for (const id of ids) {
    const { calls, checkpoints } = await historyOf(temporal, id);
    sizes.whole += sum([...calls.values(), ...checkpoints].map(bytesOf));
    sizes.requests += sum([...calls.values()].map(({ request }) => bytesOf(request)));
    for (const event of (await temporal.workflow.getHandle(id).fetchHistory()).events) {
      const holder =
        event.activityTaskScheduledEventAttributes?.input ??
        event.activityTaskCompletedEventAttributes?.result ??
        event.markerRecordedEventAttributes?.details.result;
      sizes.abridged += sum((holder?.payloads ?? []).map(({ data }) => data.length));
    }
  }
  return sizes;
}

async function measure(recorded, keepHistory) {
  const model = await startScriptedModel({ record: false, script: script(recorded) });
  return inScratch(model.baseUrl, async ({ folder, env, client, command }) => {
    const tasks = Array.from({ length: ROWS }, (_, row) => JSON.stringify({ task: `${TASK} It is notice ${row}.` }));
    writeFileSync(join(folder, 'rows.jsonl'), tasks.join('\n'));
    const flags = ['--id', 'rows', '--max-passes', String(PASSES), '--keep-history', keepHistory];
    if ((await command('batch', 'rows.jsonl', ...flags).done) !== 0) throw new Error('The batch failed.');
    // The server deletes in the background.
    await sleep(3000);
    const home = env.AUTOREASON_HOME;
    const [store, all] = [sizeOf(join(home, 'jobs')), sizeOf(home)];
    const ids = client.session.store.rowIds('rows');
    const calls = ids.flatMap((id) => [...client.session.store.loggedCalls(id).values()]);
    const replies = sum(calls.map(({ result }) => Buffer.byteLength(result.reply)));
    const { client: temporal } = await client.session.cluster();
    const { count: kept } = await temporal.workflow.count("WorkflowType = 'autoreasonRun'");
    const payloads = keepHistory === 'all' && (await payloadSizes(temporal, ids));
    const plain = plainSize(client.session.store, ids);
    await client.close();
    await command('prune', 'rows').done;
    return { store, all, plain, payloads, kept, replies, calls: calls.length, pruned: sizeOf(home) };
  }).finally(() => model.close());
}

if (existsSync(ballotsPath)) {
  const recorded = readFileSync(ballotsPath, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const runs = {};
  for (const keep of ['all', 'flagged', 'none']) runs[keep] = await measure(recorded, keep);
  const { all, flagged, none } = runs;
  const times = (run, bytes) => `${(bytes / run.replies).toFixed(2)}×`;
  const both = (run, { bytes, blocks }) => `${times(run, bytes)}, ${times(run, blocks)} in blocks`;
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  const isWithin = (run, { bytes, blocks }, most) => Math.max(bytes, blocks) <= most * run.replies;
  console.log(`       ${ROWS} tournaments, ${all.calls} calls, ${megabytes(all.replies)} of replies`);
  report(
    'run store against the replies',
    `${both(all, all.store)}; as plain JSON ${both(all, all.plain)}`,
    'at most 1.5×',
    isWithin(all, all.store, 1.5),
  );
  const { abridged, whole, requests } = all.payloads;
  console.log(
    `       payloads in history: ${times(all, abridged)}, of which requests ${times(all, requests)}; unabridged ${times(all, whole)}`,
  );
  report(
    'all disk with --keep-history flagged',
    `${both(flagged, flagged.all)}, with ${flagged.kept} of ${ROWS} rows kept; with all ${both(all, all.all)}; with none ${both(none, none.all)}`,
    'at most 4×',
    isWithin(flagged, flagged.all, 4),
  );
  console.log(`       after prune: ${megabytes(all.pruned.blocks)} of ${megabytes(all.all.blocks)}`);
} else {
  console.log(
    `skipped disk: ${ballotsPath} is absent. Give the path of the recorded ballots after the number of rows.`,
  );
}
