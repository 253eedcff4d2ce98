import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { latch, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { echo, editing, ONE_PASS, readmes } from './support.js';

const lab = useLab();
lab.workerOptions = { config: { commands: { titled: 'head -1 "$AUTOREASON_DRAFT" | grep -q "^# Part 1"' } } };
const part = (number) => `# Part ${number}\n\nThis is really the text of this part, and it links [there][end].`;
const DOCUMENT = `${[1, 2, 3].map(part).join('\n\n\n')}\n\n[end]: https://example.com/end`;
const SECTIONS = { ...ONE_PASS, task: 'Tighten it.', draft: DOCUMENT, bySection: true, sectionSize: 120 };
const tighten = (text) => text.replaceAll('really ', '');
const isSecond = (text) => text.includes('Part 2');

test('sections run side by side, each with the outline, and come back as one run', async () => {
  const all = latch();
  let arrived = 0;
  const { result, calls, handle } = await lab.run({ ...SECTIONS, checks: { commands: ['titled'] } }, async (call) => {
    if (++arrived === 3) all.open();
    await all.opened;
    return editing(tighten)(call);
  });
  expect(result).toMatchObject({ id: handle.id, status: 'completed', text: tighten(DOCUMENT), usage: { calls: 3 } });
  expect(result.failedChecks).toBeUndefined();
  expect(calls.filter(({ prompt }) => prompt.includes('- Part 1\n- Part 2\n- Part 3'))).toHaveLength(3);

  const client = lab.client();
  const found = await client.get(handle.id);
  expect([found.kind, await found.current()]).toEqual(['run', result]);
  const record = await found.record();
  expect([record.kind, record.spec.draft, record.text]).toEqual(['run', DOCUMENT, result.text]);
  expect(record.sections.map(({ id, calls }) => [id, calls.length])).toEqual(
    [1, 2, 3].map((n) => [`${handle.id}/1.${n}`, 1]),
  );
  expect(await client.report(handle.id)).toContain('Revised in 3 sections');
  expect((await client.list()).find(({ id }) => id === handle.id)).toMatchObject({
    kind: 'run',
    sections: { ended: 3 },
  });
});

test('a section that drops a link, which another defines, keeps its original, and the others their edits', async () => {
  const { result } = await lab.run(
    { ...SECTIONS, preset: 'edit' },
    editing((text) => (isSecond(text) ? text.replace('[there][end]', 'there') : tighten(text))),
  );
  expect(result.text).toBe(tighten(DOCUMENT).replace(tighten(part(2)), part(2)));
  expect(result.warnings.find(({ code }) => code === 'original-kept').message).toMatch(/^Section 2 /);
});

test('the whole is checked again', async () => {
  const checks = { required: [{ pattern: 'really[^#]+# Part 3' }] };
  const kept = (await lab.run({ ...SECTIONS, checks }, editing(tighten))).result;
  expect([kept.text, kept.warnings.at(-1).code]).toEqual([DOCUMENT, 'original-kept']);
  const failing = (await lab.run({ ...SECTIONS, checks: { required: [{ pattern: 'absent' }] } }, editing(tighten)))
    .result;
  expect([failing.text, failing.failedChecks.length]).toEqual([tighten(DOCUMENT), 1]);
});

test('a section with no usable reply fails the run, and resume asks for that section alone', async () => {
  let isBroken = true;
  const { result, handle, calls } = await lab.run({ ...SECTIONS, reasks: 0 }, (call) =>
    isBroken && isSecond(call.draft) ? '<document>cut off' : editing(tighten)(call),
  );
  expect(result).toMatchObject({ status: 'failed', error: expect.stringMatching(/^Section 2 .*No usable reply/) });
  isBroken = false;
  await handle.resume();
  expect(await handle.result()).toMatchObject({ status: 'completed', text: tighten(DOCUMENT) });
  expect(calls).toHaveLength(4);
});

test('a document that failed says so in its header, and one that was stopped stays so', async () => {
  const failed = await lab.run({ ...SECTIONS, reasks: 0 }, (call) =>
    isSecond(call.draft) ? '<document>cut' : echo(call),
  );
  const client = lab.client();
  expect((await failed.handle.header()).status).toBe('failed');
  expect((await client.list()).find(({ id }) => id === failed.handle.id).status).toBe('failed');

  const held = latch();
  const { model, calls } = await lab.run({ strategy: 'single', draft: 'x' }, (call) =>
    held.opened.then(() => echo(call)),
  );
  const start = () => client.start({ ...SECTIONS, model }, { id: 'stopped', taskQueue: 'lab', concurrency: 1 });
  const run = await start();
  await until(() => calls.length === 1);
  await run.stop();
  held.open();
  expect([(await (await start()).result()).stopReason, calls.length]).toEqual(['stopped', 1]);
});

test('one budget holds for all sections, and a higher one goes on with the rest', async () => {
  const { result, handle, calls } = await lab.run({ ...SECTIONS, maxCalls: 2 }, editing(tighten));
  expect([result.stopReason, calls.length]).toEqual(['budget', 2]);
  expect(result.text).toBe(tighten(DOCUMENT).replace(tighten(part(3)), part(3)));
  await handle.extend({ maxCalls: 10 });
  expect([(await handle.result()).text, calls.length]).toEqual([tighten(DOCUMENT), 3]);
});

test('in a batch each file is one row, and a file that was edited meanwhile keeps the result of its own sections', async () => {
  lab.write('docs/a.md', `${DOCUMENT}\n`);
  lab.write('docs/sub/b.md', `${part(9)}\r\n`.replace(/(?<!\r)\n/g, '\r\n'));
  const model = await lab.model(editing(tighten));
  const client = lab.client(model.env);
  const { task: template, draft, ...settings } = SECTIONS;
  const out = join(lab.folder, 'edited');
  const request = { ...settings, input: join(lab.folder, 'docs'), recursive: true, template };
  const start = () => client.startBatch(request, { out });
  const batch = await start();
  expect((await batch.result()).rows).toEqual({ total: 2, succeeded: 2, failed: 0 });
  expect(readFileSync(join(out, 'a.md'), 'utf8')).toBe(`${tighten(DOCUMENT)}\n`);
  expect(readFileSync(join(out, 'sub/b.md'), 'utf8')).toBe(`${tighten(part(9))}\n`.replaceAll('\n', '\r\n'));
  expect((await (await client.get(`${batch.id}/1`)).current()).text).toBe(tighten(DOCUMENT));
  expect([...(await batch.record()).runs].map(({ rowId, sections }) => [rowId, sections.length])).toEqual([
    ['a.md', 3],
    ['sub/b.md', 1],
  ]);

  // The row leaves the input, and comes back changed.
  await (await client.startBatch({ ...request, include: 'b.md' }, { out })).result();
  lab.write('docs/a.md', [0, 1, 2, 3].map(part).join('\n\n'));
  await (await start()).result();
  const { value: row } = await batch.rows().next();
  expect([row.text, row.warnings.at(-1).code, model.calls.length]).toEqual([tighten(DOCUMENT), 'input-changed', 4]);
});

slowTest('a document of 1 MB is refined by section through a kill, and no answered call is made again', async () => {
  const files = [...readmes().values()].map(String).filter((text) => text.length < 30_000 && !text.includes('\r'));
  let document = '';
  for (const text of files) if (document.length < 2 ** 20) document += `${text}\n\n`;
  expect(document.length).toBeGreaterThan(2 ** 20);
  lab.write('big.md', document);

  const answered = [];
  const held = [];
  let isKilled = false;
  const model = await lab.model((call) => {
    if (!isKilled && answered.length >= 40) return new Promise(() => held.push(call));
    answered.push(call.prompt);
    return echo({ ...call, draft: call.draft.replaceAll(' in order to ', ' to ') });
  });
  const args = ['run', '--task', 'Tighten it.', '--draft', 'big.md', '--by-section', '--id', 'big', '--out', 'out.md'];
  const first = lab.start([...args, '--strategy', 'conservative', '--max-passes', '1'], model.env);
  // Once every slot holds a later section, each answered one has ended.
  await until(() => held.length === 8);
  first.child.kill('SIGKILL');
  await first.done;
  isKilled = true;

  const { status, stderr } = await lab.cli(['resume', 'big', '--out', 'out.md'], model.env);
  expect(status, stderr).toBe(0);
  expect(answered.length).toBeGreaterThan(130);
  expect(new Set(answered).size).toBe(answered.length);
  const refined = readFileSync(join(lab.folder, 'out.md'), 'utf8');
  expect([refined === document, refined === document.replaceAll(' in order to ', ' to ')]).toEqual([false, true]);
});
