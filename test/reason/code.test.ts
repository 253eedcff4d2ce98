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

test('reports a gap between visible and hidden results, of the result alone', async () => {
  const fitted = await code([program('print({"2": 4, "3": 6}.get(input()))')]);
  expect(codes(fitted.result)).toContain('overfitting');
  expect(fitted.result.output).toMatchObject({ visible: { passed: 2 }, hidden: { passed: 0, total: 1 } });
  const mended = await code([program('print(4)'), 'Analysis.', program(RIGHT)]);
  expect(codes(mended.result)).not.toContain('overfitting');
});

test('runs JavaScript', async () => {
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
