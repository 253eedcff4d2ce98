import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { TOO_LARGE } from '../providers/faults.js';
import { latch, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const read = (name) => readFileSync(join(lab.folder, name), 'utf8');
const lines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const tasks = (count) => Array.from({ length: count }, (_, index) => ({ task: `item ${index + 1}.` }));
const itemOf = ({ prompt }) => /item (\w+)/.exec(prompt)[1];
const echo = (call) => `Result for ${itemOf(call)}`;
const rowsOf = async (batch) => {
  const rows = [];
  for await (const row of batch.rows()) rows.push(row);
  return rows;
};

test('rows run in a window; the output is in input order, and can be read meanwhile', async () => {
  const hold = latch();
  let inFlight = 0;
  let most = 0;
  const model = await lab.model(async (call) => {
    most = Math.max(most, ++inFlight);
    await (itemOf(call) === '3' ? hold.opened : new Promise((resolve) => setTimeout(resolve, 50)));
    inFlight--;
    return echo(call);
  });
  lab.write(
    'six.jsonl',
    tasks(6)
      .map((row) => JSON.stringify(row))
      .join('\n'),
  );
  const command = lab.start(
    ['batch', 'six.jsonl', '--strategy', 'single', '--concurrency', '2', '--out', 'six-out.jsonl'],
    model.env,
  );
  await until(
    () =>
      model.calls.length === 6 &&
      existsSync(join(lab.folder, 'six-out.jsonl')) &&
      lines(read('six-out.jsonl')).length === 2,
  );
  hold.open();
  expect([(await command.done).status, most]).toEqual([0, 2]);
  expect(lines(read('six-out.jsonl')).map(({ row, text }) => `${row} ${text}`)).toEqual(
    [1, 2, 3, 4, 5, 6].map((row) => `${row} Result for ${row}`),
  );
});

slowTest(
  'a failed row harms no other and can be retried alone; added rows run, and changed rows are named',
  async () => {
    let fits = false;
    const model = await lab.model((call) => (!fits && 'bc'.includes(itemOf(call)) ? TOO_LARGE[0] : echo(call)));
    const args = [
      'batch',
      'sheet.csv',
      '--template',
      'Describe item {{name}}.',
      '--strategy',
      'single',
      '--out',
      'sheet-out.csv',
    ];
    const table = () => parse(read('sheet-out.csv'), { columns: true, bom: true });
    const results = () => table().map(({ Name, result, status }) => `${Name}: ${result || status}`);
    lab.write('sheet.csv', 'Name;Note\na;=1+1\nb;\nc;\n');
    expect((await lab.cli(args, model.env)).status).toBe(1);
    expect(results()).toEqual(['a: Result for a', 'b: failed', 'c: failed']);
    expect([table()[0].Note, table()[1].problems]).toEqual(["'=1+1", expect.stringContaining('cannot fit')]);

    fits = true;
    await lab.cli(['resume', table()[1].run_id], model.env);
    expect([results(), model.calls.length]).toEqual([['a: Result for a', 'b: Result for b', 'c: failed'], 4]);

    lab.write('sheet.csv', 'Name;Note\nz;\na;\nB;\nc;\n');
    const again = await lab.cli([...args, '--retry-failed'], model.env);
    expect([again.status, again.stderr]).toEqual([0, expect.stringContaining('Changed since the batch began: row 3.')]);
    expect([results(), model.calls.length]).toEqual([
      ['z: Result for z', 'a: Result for a', 'B: Result for b', 'c: Result for c'],
      6,
    ]);
    await lab.cli([...args, '--rerun-changed'], model.env);
    expect([results()[2], model.calls.length]).toEqual(['B: Result for B', 7]);
    expect((await lab.cli(args, model.env)).status).toBe(0);
    expect(model.calls).toHaveLength(7);
  },
);

test('a killed batch goes on from the same command, into a folder', async () => {
  const never = latch();
  const model = await lab.model((call) => (call.index === 3 ? never.opened : echo(call)));
  for (const name of 'abcdef') lab.write(`in/${name}.txt`, `item ${name}`);
  const args = ['batch', 'in', '--strategy', 'single', '--concurrency', '1', '--out', 'results'];
  expect((await lab.cli([...args, '--out', 'in/'], model.env)).stderr).toContain('would overwrite the input');
  const command = lab.start(args, model.env);
  await until(() => model.calls.length === 4);
  command.child.kill('SIGKILL');
  await command.done;
  expect((await lab.cli(args, model.env)).status).toBe(0);
  const [{ id }] = await lab.client().list();
  expect((await lab.cli(['export', id, '--out', 'in/a.txt'])).stderr).toContain('would overwrite the input');
  expect((await lab.cli(['export', id, '--out', 'in/audit.json'])).status).toBe(0);
  expect([read('in/a.txt'), JSON.parse(read('in/audit.json')).id]).toEqual(['item a', id]);
  expect(readdirSync(join(lab.folder, 'results')).map((name) => read(`results/${name}`))).toEqual(
    [...'abcdef'].map((name) => `Result for ${name}\n`),
  );
  expect(model.calls.map(itemOf).join('')).toBe('abcddef');
});

test('the budget holds for the batch as a whole, and extend finishes it without paying twice', async () => {
  const model = await lab.model();
  const batch = await lab
    .client(model.env)
    .startBatch({ input: tasks(6), maxPasses: 1, maxCalls: 23 }, { concurrency: 3 });
  expect(await batch.result()).toMatchObject({ stopReason: 'budget', rows: { succeeded: 3 }, usage: { calls: 21 } });
  expect(model.calls).toHaveLength(21);
  await batch.extend({ maxCalls: 42 });
  expect(await batch.result()).toMatchObject({
    stopReason: 'done',
    rows: { total: 6, succeeded: 6, failed: 0 },
    usage: { calls: 42 },
  });
  expect([model.calls.length, (await rowsOf(batch)).map(({ stopReason }) => stopReason)]).toEqual([
    42,
    Array(6).fill('max-passes'),
  ]);
});

test('a bad key parks the batch once, and admits no further rows', async () => {
  let refuses = true;
  const model = await lab.model((call) => (refuses ? { status: 401 } : echo(call)));
  const batch = await lab.client(model.env).startBatch({ input: tasks(9), strategy: 'single' }, { concurrency: 3 });
  expect([(await batch.result()).parked.cause, model.calls.length]).toEqual(['key', 3]);
  refuses = false;
  await batch.resume({ model: 'other' });
  expect((await batch.result()).rows.succeeded).toBe(9);
  expect(new Set(model.calls.slice(3).map((call) => call.model))).toEqual(new Set(['other']));
  expect((await batch.record()).events.map(({ type }) => type)).toEqual(['park', 'resume']);
});

test('one unreadable row fails alone, but a run of them parks the batch', async () => {
  let isDead = (item) => item === '2';
  const model = await lab.model((call) => (isDead(itemOf(call)) ? '' : echo(call)));
  const client = lab.client(model.env);
  const request = { strategy: 'single', reasks: 0 };
  const odd = await client.startBatch({ ...request, input: tasks(3) });
  expect(await odd.result()).toMatchObject({ status: 'completed', rows: { succeeded: 2, failed: 1 } });
  isDead = () => true;
  const dead = await client.startBatch({ ...request, input: tasks(8) }, { concurrency: 1 });
  expect(await dead.result()).toMatchObject({ status: 'parked', rows: { failed: 5 } });
  isDead = () => false;
  await dead.resume();
  expect((await dead.result()).rows).toEqual({ total: 8, succeeded: 8, failed: 0 });
});

slowTest('a pilot forecasts the rest, and its work is kept', async () => {
  const model = await lab.model(() => ({ usage: { prompt_tokens: 1000, completion_tokens: 1000 } }));
  lab.write('pilot.json', JSON.stringify(tasks(10)));
  const args = ['batch', 'pilot.json', '--strategy', 'single', '--model', 'gpt-4o'];
  const pilot = await lab.cli([...args, '--pilot', '2'], model.env);
  expect([pilot.status, lines(pilot.stdout).length]).toEqual([0, 2]);
  expect(pilot.stderr).toMatch(/from 2 rows for the other 8: 8 calls · 16000 tokens · \$0\.10 .* to finish at/);
  await lab.cli(['resume', lines(pilot.stdout)[0].runId.split('/')[0]], model.env);
  expect(model.calls).toHaveLength(2);
  expect([lines((await lab.cli(args, model.env)).stdout).length, model.calls.length]).toEqual([10, 10]);
});

test('guidance, pause and stop reach the rows, and a stopped batch can go on', async () => {
  const hold = latch();
  const model = await lab.model(() => hold.opened);
  const batch = await lab
    .client(model.env)
    .startBatch({ input: tasks(4), strategy: 'improve', maxPasses: 1 }, { concurrency: 2 });
  await until(() => model.calls.length === 2);
  await batch.guide('Be warm.');
  await batch.pause();
  const client = lab.client();
  await until(async () =>
    (await Promise.all([1, 2].map(async (key) => (await client.get(`${batch.id}/${key}`)).header()))).every(
      ({ status }) => status === 'paused',
    ),
  );
  hold.open();
  await until(async () =>
    (await Promise.all([1, 2].map(async (key) => (await client.get(`${batch.id}/${key}`)).current()))).every(
      ({ text }) => text,
    ),
  );
  await batch.stop();
  expect([await batch.result(), model.calls.length]).toMatchObject([
    { stopReason: 'stopped', rows: { succeeded: 0, cutShort: 2 } },
    2,
  ]);
  await batch.resume();
  expect((await batch.result()).rows.succeeded).toBe(4);
  expect(model.calls.slice(2).map(({ prompt }) => prompt.includes('Be warm.'))).toEqual(Array(6).fill(true));
});

slowTest(
  'large rows travel in pages, and the batch continues as new',
  async () => {
    const model = await lab.model({ record: false, script: echo });
    const input = tasks(80).map(({ task }) => ({ task: task.padEnd(190_000, ' padding') }));
    const client = lab.client(model.env);
    const batch = await client.startBatch({ input, strategy: 'single' }, { concurrency: 30 });
    expect((await batch.result()).rows).toEqual({ total: 80, succeeded: 80, failed: 0 });
    expect((await rowsOf(batch)).map(({ text }) => text)).toEqual(input.map((_, index) => `Result for ${index + 1}`));
    const { workflow } = (await client.session.cluster()).client;
    const { runId, raw } = await workflow.getHandle(batch.id).describe();
    expect(raw.workflowExecutionInfo.firstRunId).not.toBe(runId);
    expect((await workflow.getHandle(`${batch.id}/page-15`).describe()).status.name).toBe('TERMINATED');
  },
  240_000,
);

test('a parked batch can be stopped and then go on', async () => {
  let refuses = true;
  const model = await lab.model((call) => (refuses ? { status: 401 } : echo(call)));
  const batch = await lab.client(model.env).startBatch({ input: tasks(3), strategy: 'single', seed: 1 });
  await batch.result();
  await batch.stop();
  expect((await batch.header()).stopReason).toBe('stopped');
  refuses = false;
  await batch.resume();
  expect((await batch.result()).rows.succeeded).toBe(3);
});

slowTest('rows that wait for an allowance hold none of the budget', async () => {
  const model = await lab.model();
  const batch = await lab.client(model.env).startBatch({ input: tasks(8), maxPasses: 1, maxTotalTokens: 26_000 });
  expect(await batch.result()).toMatchObject({ stopReason: 'done', usage: { calls: 56 } });
});

test("a row with no tests of its own takes the config's", async () => {
  const tests = { visible: [{ stdout: 4 }] };
  const client = lab.client({}, { config: { strategy: 'code', model: 'any', tests } });
  const input = [{ task: 'Print 4.', tests: JSON.stringify(tests) }, { task: 'Print four.' }];
  expect((await client.forecastBatch({ input })).rows).toHaveLength(2);
});
