import { expect, test } from 'vitest';
import { useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { fenced, inTurn } from './support.js';

const lab = useLab();
const task = 'Read a whole number, and print its double.';
const tests = {
  visible: [
    { stdin: '2', stdout: '4' },
    { stdin: 3, stdout: '6 \n' },
  ],
  hidden: [{ stdin: '70707', stdout: '141414' }],
};
const RIGHT = 'print(int(input()) * 2)';
const program = (text) =>
  `Here it is.\n${fenced('python', text)}\nIt prints:\n${fenced('text', 'a long made-up output, longer than the program')}`;
const code = (replies, settings = {}) => lab.run({ task, strategy: 'code', tests, ...settings }, inTurn(replies));
const codes = (result) => result.warnings.map((warning) => warning.code);

test('stops after one call if the first try passes, and auto chooses it for a task with tests', async () => {
  const { result, calls } = await code([program(RIGHT)], { strategy: 'auto' });
  expect(result).toMatchObject({ strategy: 'code', text: RIGHT, stopReason: 'verified' });
  expect([calls.length, codes(result)]).toEqual([1, ['advice', 'simulated']]);
});

test('makes six calls, keeps the best attempt, and shows no hidden test', async () => {
  const attempts = ['print(4)', 'print(input())', 'raise ValueError(input())', 'print(0)'].map(program);
  const { result, calls, handle } = await code([program('print(1)'), 'It ignores its input.', ...attempts]);
  expect(calls.map(({ role }) => role)).toEqual(['programmer', 'critic', ...Array(4).fill('programmer')]);
  expect(result).toMatchObject({ text: 'print(4)', stopReason: 'max-passes', failedChecks: [{ check: 'tests' }] });
  expect(calls.slice(2).every(({ prompt }) => prompt.includes('It ignores its input.'))).toBe(true);
  expect(calls[5].prompt).toContain('ValueError: 2');
  expect(calls.map(({ prompt }) => prompt).join()).not.toMatch(/70707|141414/);
  expect((await handle.record()).passes[1].notes[0]).toEqual({ title: 'Analysis', text: 'It ignores its input.' });
  const { least, most } = await lab.client().forecast({ task, tests, model: 'any' });
  expect([least.calls, most.calls]).toEqual([1, 6]);
});

slowTest('reports a gap between visible and hidden results, of the result alone', async () => {
  const fitted = await code([program('print({"2": 4, "3": 6}.get(input()))')]);
  expect(codes(fitted.result)).toContain('overfitting');
  expect(fitted.result.output).toMatchObject({ visible: { passed: 2 }, hidden: { passed: 0, total: 1 } });
  const mended = await code([program('print(4)'), 'Analysis.', program(RIGHT)]);
  expect(codes(mended.result)).not.toContain('overfitting');
});

test('gives the warning when a budget ends the run, and takes it back once the program is mended', async () => {
  const { result, handle } = await code([program('print(4)'), 'Analysis.', program(RIGHT)], { maxCalls: 1 });
  expect([result.stopReason, codes(result)]).toEqual(['budget', expect.arrayContaining(['overfitting'])]);
  await handle.extend({ maxCalls: 5 });
  const mended = await handle.result();
  expect(mended.stopReason).toBe('verified');
  expect(codes(mended)).not.toContain('overfitting');
});

const activitiesOf = async ({ id }) => {
  const { workflow } = (await lab.client().session.cluster()).client;
  const { events } = await workflow.getHandle(id).fetchHistory();
  return events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
};

test('a float passes under a tolerance that the task sets, which no older worker is left to ignore', async () => {
  const visible = [{ stdin: 2, stdout: 12.566371 }];
  const area = [program('print(12.5663706144)')];
  const exact = await code(area, { tests: { visible }, maxPasses: 0 });
  expect(exact.result.stopReason).toBe('max-passes');
  expect(await activitiesOf(exact.handle)).toEqual(['callModel', 'testProgram']);
  const close = await code(area, { tests: { visible, hidden: visible, tolerance: 1e-6 } });
  expect(close.result).toMatchObject({ stopReason: 'verified', output: { hidden: { passed: 1 } } });
  expect(await activitiesOf(close.handle)).toEqual(['callModel', 'testProgramStrictly', 'testProgramStrictly']);
});

const functionTests = { visible: 'assert double(2) == 4', hidden: 'assert double(70707) == 141414, "unseen"' };
const doubling = (body) => fenced('python', `def double(n):\n    ${body}`);

test('shows visible test code and its failure, and nothing of the hidden code', async () => {
  const replies = [doubling('print("given", n); exit(0)'), 'Analysis.', doubling('return 4')];
  const { result, calls, handle } = await code(replies, { tests: functionTests });
  expect(result).toMatchObject({ stopReason: 'verified', output: { hidden: { passed: 0, total: 1 } } });
  expect(codes(result)).toContain('overfitting');
  expect(calls[0].prompt).toMatch(/loaded as a module.*<tests>\nassert double\(2\) == 4\n/s);
  expect(calls[1].prompt).toMatch(/ended before its tests did.*given 2/s);
  expect(calls.map(({ prompt }) => prompt).join()).not.toMatch(/70707|unseen|standard input/);
  expect(await activitiesOf(handle)).not.toContain('testProgram');
});

slowTest("test code comes from a task file, from a column, and from HumanEval's columns", async () => {
  const model = await lab.model(() => doubling('return 2 * n'));
  const json = async (...args) => {
    const done = await lab.cli(args, model.env);
    expect(done.status, done.stderr).toBe(0);
    return done.json();
  };
  const passed = { strategy: 'code', output: { visible: { passed: 1 }, hidden: { passed: 1 } } };
  const file = lab.write('function.yaml', JSON.stringify({ task, tests: functionTests }));
  expect(await json('run', file, '--json')).toMatchObject(passed);
  expect(
    await json('batch', lab.write('cells.jsonl', JSON.stringify({ task, tests: functionTests })), '--strategy', 'code'),
  ).toMatchObject(passed);

  const rows = lab.write(
    'problems.jsonl',
    JSON.stringify({
      prompt: 'def double(n):',
      entry_point: 'double',
      test: 'def check(f):\n    assert f(70707) == 141414',
    }),
  );
  const template = (name, kind) =>
    lab.write(
      name,
      `---\ntests:\n  ${kind}: |\n    {{test}}\n    check({{entry_point}})\n---\nComplete this.\n\n{{prompt}}`,
    );
  const compared = await json(
    'compare',
    rows,
    '--template',
    template('hidden.md', 'hidden'),
    '--strategies',
    'single,improve',
    '--max-passes',
    '1',
    '--json',
  );
  expect(compared.standings.map(({ passRate }) => passRate.mean)).toEqual([1, 1]);
  expect(model.calls.map(({ prompt }) => prompt).join()).not.toContain('70707');
  expect(await json('batch', rows, '--template', template('visible.md', 'visible'))).toMatchObject({
    stopReason: 'verified',
  });
});

slowTest('a comparison scores by test code and by a tolerance, and passes on the warning', async () => {
  const model = await lab.model(({ prompt }) => {
    if (prompt.includes('area')) return fenced('python', 'print(12.5663706144)');
    return doubling(prompt.includes('Make the draft better') ? 'return 2 * n' : 'return 4');
  });
  const input = [
    { task, tests: JSON.stringify(functionTests) },
    { task: 'Print the area.', tests: JSON.stringify({ visible: [{ stdout: 12.566371 }], tolerance: 1e-6 }) },
  ];
  const client = lab.client(model.env);
  const { id, standings } = await client.compare({ input, strategies: ['code', 'improve'], maxPasses: 1 });
  expect(standings.map(({ strategy, passRate }) => [strategy, passRate.mean])).toEqual([
    ['improve', 1],
    ['code', 0.5],
  ]);
  expect((await lab.cli(['export', id])).stdout).toContain('code:overfitting');
  expect(model.calls.map(({ prompt }) => prompt).join()).not.toMatch(/70707|unseen/);
});

slowTest('runs JavaScript', async () => {
  const text = "console.log(require('fs').readFileSync(0, 'utf8') * 2)";
  expect((await code([fenced('js', text)], { language: 'javascript' })).result.stopReason).toBe('verified');
});

slowTest('--test sees only the files that it names, fails with exit 1, and is saved for later', async () => {
  lab.write('check.py', 'from solution import double\nassert double(4) == 8, "not doubled"');
  lab.write('cases/task.yaml', JSON.stringify({ task, tests }));
  lab.write('cases/data.txt', '4');
  lab.write('notes.txt', 'private notes');
  const nosy = 'import os\nprint(sorted(os.listdir()), os.listdir("cases"))\ndouble = abs';
  const right = 'def double(n):\n    return 2 * n';
  const model = await lab.model(inTurn([program(nosy), 'Analysis.', program(right)]));
  const args = ['run', '--task', task, '--test', 'python3 check.py cases', '--id', 'double', '--max-passes', '0'];
  expect(await lab.cli(args, model.env)).toMatchObject({ status: 1, stdout: `${nosy}\n` });
  expect(await lab.cli(['extend', 'double', '--passes', '1'], model.env)).toMatchObject({
    status: 0,
    stdout: `${right}\n`,
  });
  expect(model.calls[1].prompt).toMatch(/'check.py', 'solution.py'.*data.txt.*not doubled/s);
  expect(model.calls[1].prompt).not.toMatch(/notes.txt|task.yaml/);
});

test.each([
  [{ tests: { hidden: tests.hidden } }, 'no test to run'],
  [{ tests, language: 'rust' }, '--test COMMAND'],
  [{ tests: { visible: 'def check(f):\n    assert f(1)' } }, 'never calls it'],
  [{ tests: { command: 'undeclared' } }, 'No command is named'],
])('refuses %j', async (settings, message) => {
  const client = lab.client((await lab.model()).env);
  await expect(client.start({ task, strategy: 'code', ...settings })).rejects.toThrow(message);
});

test('refuses cases whose interpreter is missing, before any call', async () => {
  const client = lab.client({ ...(await lab.model()).env, PATH: lab.folder }, { unsafeNoSandbox: true });
  await expect(client.start({ task, tests })).rejects.toThrow('python3 was not found');
});

test('another strategy warns that it runs no tests', async () => {
  expect(codes((await code(['A text.'], { strategy: 'single' })).result)).toContain('tests-unused');
});
