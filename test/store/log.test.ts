import { execFile } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { abridge, abridgedResult } from '../../src/core/job/abridged.js';
import { newRunHeader } from '../../src/core/job/record.js';
import { seededRandom } from '../../src/core/random.js';
import { builtFile } from '../../src/files/package-files.js';
import { CallTally } from '../../src/store/call-tally.js';
import { gapsOf } from '../../src/store/gaps.js';
import { RunStore } from '../../src/store/store.js';

const home = mkdtempSync(join(tmpdir(), 'autoreason-test-'));
afterAll(() => rmSync(home, { recursive: true }));
const store = new RunStore(home);
const logOf = (id) => join(store.folderOf(id), 'log.jsonl');

/** Letters that compress to no less than 0.58 of their size, so a second copy shows. */
function noise(seed, length) {
  const random = seededRandom(seed);
  return Array.from({ length }, () => String.fromCharCode(97 + random() * 26)).join('');
}

const call = (number, prompt, reply, answer = reply) => ({
  request: { number, prompt },
  result: { reply, answer, usage: { inputTokens: 1, outputTokens: 2 }, cost: 0.5 },
});

const checkpoint = (id, sequence, text, calls) => ({
  header: { ...newRunHeader({ strategy: 'single', task: 'Write.' }, { id }), sequence },
  text,
  calls,
  events: [],
});

/** Saves the calls in another process, which remembers nothing of the log. */
function saveElsewhere(id, calls) {
  const script = `const { RunStore } = await import(process.argv[1]);
    for (const call of JSON.parse(process.argv[4])) new RunStore(process.argv[2]).saveCall(process.argv[3], call);`;
  const args = [builtFile('store/store.js'), home, id, JSON.stringify(calls)];
  return promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, ...args]);
}

test('any strings come back exactly, however they are cut from one another', () => {
  const texts = [noise(1, 400), '😀é\n"\\'.repeat(60), 'ab'.repeat(300), `\0${noise(2, 200)}\ud800`];
  const piece = fc.oneof(
    fc.tuple(fc.constantFrom(...texts), fc.nat(150), fc.nat(600)).map(([text, from, to]) => text.slice(from, to)),
    fc.constantFrom(...texts, '\0', '\u00000', ''),
    fc.string({ unit: 'binary' }),
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  let runs = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text, text), { maxLength: 6 }), (triples) => {
      const id = `any-${++runs}`;
      const calls = triples.map(([prompt, reply, answer], index) => call(index + 1, prompt, reply, [answer]));
      for (const one of calls) store.saveCall(id, one);
      expect([...store.loggedCalls(id).values()]).toEqual(calls);
    }),
    { numRuns: 200 },
  );
});

test('a text is kept once, whichever process wrote it, and however far back it stands', async () => {
  const [task, a, b] = [1, 2, 3].map((seed) => noise(seed, 30_000));
  store.saveCall('once', call(1, `Do this: ${task}`, `<document>${a}</document>`, { text: a }));
  await saveElsewhere('once', [call(2, `${task} Revise: ${a}`, b, null)]);
  store.saveCall('once', call(3, `${task} Rank ${b} and ${a}.`, 'B'));
  await store.save(checkpoint('once', 1, b, [1, 2, 3]), { task });
  expect(statSync(logOf('once')).size).toBeLessThan(90_000);
  expect([store.spec('once').task, store.checkpoint(store.header('once')).text]).toEqual([task, b]);
  expect(store.loggedCalls('once').get(3).request.prompt).toBe(`${task} Rank ${b} and ${a}.`);
});

test('a text that has been lightly revised many times is still quoted in a few bytes', () => {
  const versions = [noise(4, 20_000)];
  for (let pass = 1; pass <= 30; pass++) {
    const at = (pass * 7919) % 19_000;
    versions.push(`${versions.at(-1).slice(0, at)}${noise(pass, 7)}${versions.at(-1).slice(at + 3)}`);
    store.saveCall('revised', call(pass, versions.at(-2), versions.at(-1)));
  }
  const before = statSync(logOf('revised')).size;
  store.saveCall('revised', call(31, versions.slice(-3).join(' or '), 'A'));
  expect(statSync(logOf('revised')).size - before).toBeLessThan(1000);
});

test('a write that is cut short at any byte spoils no other, and is quoted by none', () => {
  const [a, b] = [noise(5, 200), noise(6, 200)];
  store.saveCall('whole', call(1, 'Write.', a));
  const first = readFileSync(logOf('whole'));
  store.saveCall('whole', call(2, a, b));
  const whole = readFileSync(logOf('whole'));
  for (let end = first.length; end < whole.length; end += 7) {
    writeFileSync(logOf('whole'), whole.subarray(0, end));
    store.saveCall('whole', call(3, a + b, 'Done.'));
    expect([...store.loggedCalls('whole').values()]).toEqual([call(1, 'Write.', a), call(3, a + b, 'Done.')]);
  }
});

test('two processes may write at once, and a call that both log counts once', async () => {
  const calls = Array.from({ length: 100 }, (_, index) => call(index + 1, noise(index, 200), noise(index + 1, 200)));
  await Promise.all([saveElsewhere('two', calls.slice(0, 70)), saveElsewhere('two', calls.slice(30))]);
  expect(store.loggedCalls('two')).toEqual(new Map(calls.map((one) => [one.request.number, one])));
  expect(new CallTally(store.folderOf('two')).read()).toMatchObject({ calls: 100, outputTokens: 200, cost: 50 });
});

test('a tally reads on from the calls of format 1 into the log', () => {
  store.saveSent('mixed', { number: 1 });
  appendFileSync(join(store.folderOf('mixed'), 'calls.jsonl'), `\n${JSON.stringify(call(1, 'Write.', 'One.'))}`);
  const tally = new CallTally(store.folderOf('mixed'));
  expect(tally.read().calls).toBe(1);
  for (const number of [1, 2]) store.saveCall('mixed', call(number, 'Write.', 'More.'));
  expect([tally.read().calls, store.loggedCalls('mixed').size]).toEqual([2, 2]);
});

test('a job that takes the id of a pruned one quotes nothing of it', async () => {
  const same = call(1, noise(7, 500), noise(8, 500));
  store.saveCall('again', same);
  await store.prune({ id: 'again', startedAt: '' });
  store.saveCall('again', same);
  expect(store.loggedCalls('again').get(1)).toEqual(same);
});

test('damage never gives a wrong text: what it touches is named as missing', async () => {
  const [a, b] = [noise(9, 500), noise(10, 500)];
  store.saveCall('damaged', call(1, 'Write.', a));
  store.saveCall('damaged', call(2, 'Write.', b));
  await store.save(checkpoint('damaged', 1, b, [1, 2]), { task: 'Write.' });
  await store.save(checkpoint('damaged', 2, a, []));
  expect(gapsOf(store, 'damaged')).toBeNull();
  const flipped = readFileSync(logOf('damaged'), 'utf8').replace(/(?<="data":".{200})./, (c) =>
    c === 'A' ? 'B' : 'A',
  );
  writeFileSync(logOf('damaged'), `${flipped}\n`);
  expect(gapsOf(store, 'damaged')).toEqual({ spec: false, sequences: new Set([2]), calls: new Set([1]) });
  expect(() => store.checkpoints(store.header('damaged'))).toThrow(/Checkpoint 2 of damaged .* mends it/);
});

test('zeros after a line spoil neither it nor the next', () => {
  const calls = [call(1, 'Write.', 'One.'), call(2, 'Write.', 'Two.')];
  for (const one of calls) {
    store.saveCall('zeros', one);
    appendFileSync(logOf('zeros'), Buffer.alloc(120));
  }
  expect([...store.loggedCalls('zeros').values()]).toEqual(calls);
});

test.each([
  ['data', 'AAAA'],
  ['json', 'A"AA'],
  ['nul', '\0\0\0\0'],
])('a value that was replaced does not stand in for a damaged one: %s', async (id, damage) => {
  await store.save(checkpoint(id, 1, 'Old.', []), { task: 'Write.' });
  writeFileSync(join(store.folderOf(id), '1.json'), JSON.stringify(checkpoint(id, 1, 'Older.', [])));
  await store.save(checkpoint(id, 1, 'New.', []));
  const log = readFileSync(logOf(id), 'utf8');
  writeFileSync(logOf(id), log.slice(0, -12) + damage + log.slice(-8));
  expect(gapsOf(store, id).sequences).toEqual(new Set([1]));
  await store.saveBody(checkpoint(id, 1, 'New.', []));
  expect(store.checkpoint(store.header(id)).text).toBe('New.');
});

test('notes that a client of release 1.0 has stored are restored, or are gaps', async () => {
  const [draft, text] = [noise(11, 300), noise(12, 300)];
  const answered = call(5, 'Write.', `<document>${text}</document>`, { text });
  const whole = { ...checkpoint('noted', 1, text, [5]), pass: { candidates: [{ text: draft }] } };
  const sources = new Map(Object.entries({ draft, 'call-5': answered.result.reply }));
  const write = (name, value) => writeFileSync(join(store.folderOf('noted'), name), JSON.stringify(value));
  await store.saveHeader(whole.header);
  write('spec.json', { draft });
  write('1.json', abridge(whole, sources).value);
  expect(gapsOf(store, 'noted').sequences).toEqual(new Set([1]));
  write('calls.jsonl', { ...answered, result: abridgedResult(answered.result) });
  expect([store.checkpoint(whole.header), store.loggedCalls('noted').get(5)]).toEqual([whole, answered]);
  expect(gapsOf(store, 'noted')).toBeNull();
});

test('the header tells release 1.0 that it cannot read the folder', async () => {
  await store.save(checkpoint('stamped', 1, 'Text.', []));
  const { format } = JSON.parse(readFileSync(join(store.folderOf('stamped'), 'job.json'), 'utf8'));
  expect([format, store.header('stamped').format]).toEqual([2, 1]);
});
