import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { checkDraft } from '../../src/tools/checks/check-draft.js';
import { inProcess } from '../local/programs-support.js';
import { until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();
const ROWS = 8;
const SLOW = '^(\\w+\\s?)+:$';
const PROSE = 'The office closes on Friday and opens again on Monday morning at the usual time for everyone.';
const given = { input: '', facts: '' };
const check = (text, checks) => checkDraft({ text, checks, given }, { commands: {}, functions: {} });
const tooSlow = (key) => ({
  check: key,
  message: expect.stringMatching(/^The pattern \/\^\(\\w\+\\s\?\)\+:\$\/ took over .* Simplify the pattern/),
});

slowTest(
  'rows whose pattern backtracks fail that check, and a job beside them is untouched',
  async () => {
    const model = await lab.model(() => PROSE);
    const { startWorker } = await import('../../src/worker/index.js');
    const worker = await startWorker({ env: { ...lab.env, ...model.env }, config: {}, taskQueue: 'both', drainMs: 0 });
    onTestFinished(() => worker.stop());
    const client = lab.client(model.env);
    const settings = { model: 'scripted', strategy: 'single', repairs: 0 };
    const input = Array.from({ length: ROWS }, (_, index) => ({ task: `Notice ${index}` }));
    const batch = await client.startBatch(
      { ...settings, input, checks: { required: [{ pattern: SLOW }] } },
      { taskQueue: 'both' },
    );
    await until(() => model.calls.length === ROWS);

    const beside = await client.run(
      { ...settings, task: 'Another notice', checks: { required: [{ pattern: 'fri(day)?' }] } },
      { taskQueue: 'both' },
    );
    expect(beside).toMatchObject({ text: PROSE, usage: { calls: 1 } });
    expect(beside.failedChecks).toBeUndefined();
    expect((await batch.current()).status).toBe('running');

    expect((await batch.result()).rows).toMatchObject({ succeeded: 0, failed: ROWS });
    for await (const row of batch.rows())
      expect(row).toMatchObject({ text: PROSE, failedChecks: [tooSlow('required')] });
    expect(model.calls).toHaveLength(ROWS + 1);
  },
  240_000,
);

test.each([
  ['forbidden', PROSE, { required: [{ pattern: 'office' }], forbidden: [{ pattern: 'never' }, { pattern: SLOW }] }],
  ['jsonSchema', JSON.stringify([PROSE]), { jsonSchema: { items: { pattern: SLOW } } }],
  ...slowCases(['jsonSchema', JSON.stringify({ [PROSE]: 1 }), { jsonSchema: { patternProperties: { [SLOW]: {} } } }]),
])('a slow pattern under %s is named, and holds up no other check (%#)', async (key, text, checks) => {
  // The time to start a thread is not what is tested.
  await Promise.all([0, 1].map(() => check('Title:', { required: [{ pattern: SLOW }] })));
  const slow = check(text, checks);
  const quick = sleep(200).then(() => check('Title:', { required: [{ pattern: SLOW }] }));
  expect(await Promise.race([slow, quick])).toEqual([]);
  expect(await slow).toEqual([tooSlow(key)]);
});

slowTest('a schema that is slow without any pattern is stopped too', async () => {
  const nested = { type: 'array', items: { $ref: '#' } };
  const text = `${'['.repeat(40)}${']'.repeat(40)}`;
  expect(await check(text, { jsonSchema: { allOf: [nested, nested] } })).toEqual([
    { check: 'timeLimit', message: expect.stringContaining('simpler schema') },
  ]);
});

test("a schema's patterns are told apart", async () => {
  const jsonSchema = { properties: { a: { pattern: '^x$' }, b: { pattern: '^y$' } } };
  expect(await check('{"a": "x", "b": "x"}', { jsonSchema })).toEqual([
    { check: 'jsonSchema', message: 'The value at /b must match pattern "^y$".' },
  ]);
});

test('a check that was kept from the processor for longer than the limit still passes', async () => {
  // Searching this text takes a fraction of the limit. The process stops itself as the search begins.
  const request = { text: 'a'.repeat(15_000), checks: { forbidden: [{ pattern: 'a*b' }] }, given };
  const child = inProcess(
    'tools/checks/check-task.js',
    `const { exec } = RegExp.prototype;
    let stops = 0;
    RegExp.prototype.exec = function (text) {
      if (this.source === 'a*b' && stops++ === 0) { console.error('stopping'); process.kill(process.pid, 'SIGSTOP'); }
      return exec.call(this, text);
    };
    console.log(JSON.stringify([await built.checkWithinLimit(${JSON.stringify(request)}), stops]));`,
  );
  await new Promise((resolve) => child.stderr.once('data', resolve));
  await sleep(4000);
  child.kill('SIGCONT');
  expect((await child).stdout).toBe('[[],2]');
});

slowTest('the command exits once its checks are done', async () => {
  const model = await lab.model(() => PROSE);
  const task = lab.write('slow.md', `---\nchecks: { required: [{ pattern: '${SLOW}' }] }\n---\nWrite a notice.`);
  expect(await lab.cli(['run', task, '--strategy', 'single', '--repairs', '0'], model.env)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`fails a check: The pattern /${SLOW}/`),
  });
});

slowTest.skipIf(process.platform !== 'linux')(
  'a signal that ends an idle process of the pool does not end the worker',
  async () => {
    const request = JSON.stringify({ text: PROSE, checks: { required: [{ pattern: SLOW }] }, given });
    const { stdout, stderr } = await inProcess(
      'tools/checks/bounded-checks.js',
      `const { existsSync, readFileSync } = await import('node:fs');
    await built.checkOffLoop(${request});
    const child = Number(readFileSync('/proc/self/task/' + process.pid + '/children', 'utf8').trim() || NaN);
    process.kill(child, 'SIGTERM');
    while (existsSync('/proc/' + child)) await new Promise((resolve) => setTimeout(resolve, 20));
    console.log((await built.checkOffLoop(${request}))[0].check);`,
    );
    expect([stdout, stderr]).toEqual(['required', '']);
  },
);
