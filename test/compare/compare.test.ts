import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { TASK, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const tasks = (count) => Array.from({ length: count }, (_, index) => ({ task: `${TASK} Office ${index}.` }));
const tokensOf = ({ inputTokens, outputTokens }) => inputTokens + outputTokens;
const compareOne = (settings, script, options) => lab.run({ strategy: 'compare', ...settings }, script, options);

slowTest('the command finds a planted better strategy, forecasts its calls, and repeats none', async () => {
  // The judges like draft 2 best. Self-Refine stops there, and "improve" goes one further.
  const model = await lab.model();
  lab.write('tasks.csv', stringify(tasks(8), { header: true }));
  const command = [
    'compare',
    'tasks.csv',
    '--strategies',
    'improve,single',
    '--strategy',
    'self-refine',
    '--max-passes',
    '3',
    '--evaluator-model',
    'fresh',
    '--id',
    'planted',
  ];

  const forecast = await lab.cli([...command, '--dry-run'], model.env);
  expect(model.calls).toEqual([]);
  const first = await lab.cli([...command, '--rating-sheet', 'sheet.csv'], model.env);
  expect(first.status, first.stderr).toBe(0);
  expect(first.stdout).toMatch(/^Simulated.*\nVerdict: self-refine is best over 8 tasks/);
  const calls = 8 * (1 + 3 + 5 + 7);
  expect(model.calls).toHaveLength(calls);
  expect(forecast.stdout).toMatch(new RegExp(`likely +5 +${calls} `));
  expect(model.calls.filter(({ role, draft }) => role === 'author' && !draft)).toHaveLength(8);
  const ballots = model.calls.filter(({ role }) => role === 'judge');
  expect(ballots.filter((call) => call.model !== 'fresh' || /self-refine|improve/.test(call.prompt))).toEqual([]);

  const sheet = readFileSync(`${lab.folder}/sheet.csv`, 'utf8');
  expect(sheet).not.toMatch(/self-refine|improve|single/);
  const rated = parse(sheet, { columns: true, bom: true }).map((row) => ({
    ...row,
    rating: { 2: 5, 0: 3, 3: 1 }[/draft (\d)/.exec(row.text)[1]],
  }));
  lab.write('sheet.csv', stringify(rated, { header: true }));
  const again = (await lab.cli([...command, '--json', '--ratings', 'sheet.csv'], model.env)).json();
  expect(model.calls).toHaveLength(calls);
  expect(again).toMatchObject({
    best: 'self-refine',
    judgeAgreement: 1,
    standings: [
      { strategy: 'self-refine', borda: 21, calls: 6, cost: null },
      { strategy: 'single', borda: 14, calls: 1 },
      { strategy: 'improve', borda: 7, calls: 4 },
    ],
    ratings: [{ scorer: 'judges', texts: 24, pairs: { mean: 1 } }],
  });
  expect((await lab.cli([...command, '--rating-sheet', 'sheet.csv'], model.env)).stderr).toContain('may hold ratings');
});

test('known answers are scored by code, and reach no prompt', async () => {
  const model = await lab.model(({ draft }) => (draft ? 'Answer: 73519' : 'Answer: 1'));
  const input = tasks(3).map((row, index) => ({ ...row, answer: index === 0 ? 1 : '73,519' }));
  const comparison = await lab.client(model.env).compare({ input, strategies: ['single', 'improve'], maxPasses: 1 });
  expect(comparison.pairs).toMatchObject([{ ahead: 'improve', mcnemar: { onlyAhead: 2, onlyBehind: 1, p: 1 } }]);
  expect(comparison.verdict).toMatch(/^no clear difference/);
  expect(model.calls.map(({ role }) => role)).toEqual(Array(6).fill('author'));
  expect(model.calls.filter(({ prompt }) => /73,?519/.test(prompt))).toEqual([]);
});

test('tasks with tests are scored by all of them, the hidden ones too', async () => {
  const fenced = (program) => `\`\`\`python\n${program}\n\`\`\``;
  const model = await lab.model(({ prompt }) => {
    if (prompt.includes('Make the draft better')) return fenced('print(4)');
    return fenced(prompt.includes('fails its tests') ? 'print(2 * int(input()))' : 'print(0)');
  });
  const tests = { visible: [{ stdin: 2, stdout: 4 }], hidden: [{ stdin: 4321, stdout: 8642 }] };
  const input = lab.write('programs.jsonl', JSON.stringify({ task: 'Print the double of a number.', tests }));
  const request = { input, strategies: ['single', 'improve', 'code'], maxPasses: 1 };
  const client = lab.client(model.env);
  const { standings } = await client.compare(request);
  expect(standings.map(({ strategy, passRate, calls }) => [strategy, passRate.mean, calls])).toEqual([
    ['code', 1, 3],
    ['single', 0, 1],
    ['improve', 0, 2],
  ]);
  expect(model.calls.filter(({ prompt, role }) => prompt.includes('4321') || role === 'judge')).toEqual([]);
  expect((await client.forecastBatch({ ...request, strategy: 'compare' })).most.calls).toBe(model.calls.length);
});

slowTest('a comparison that its budget cut short goes on, and charges each strategy for all its calls', async () => {
  const model = await lab.model({ peak: 0 });
  const client = lab.client(model.env);
  const request = { input: tasks(1), strategies: ['autoreason', 'improve'], maxPasses: 1 };
  expect(await client.compare({ ...request, maxCalls: 3 })).toMatchObject({ stopReason: 'budget', tasks: 0 });
  const { standings } = await client.compare({ ...request, maxCalls: 100 });
  expect(standings.map(({ strategy, calls }) => [strategy, calls])).toEqual([
    ['autoreason', 7],
    ['improve', 2],
  ]);
  expect(model.calls).toHaveLength(1 + 6 + 1 + 7);
});

slowTest('one task needs no table, and identical results tie unjudged', async () => {
  const model = await lab.model({ peak: 0 });
  const done = await lab.cli(['compare', '--task', TASK, '--strategies', 'self-refine,single', '--json'], model.env);
  expect(done.json().standings).toMatchObject([{ borda: 10.5 }, { borda: 10.5 }]);
  expect(model.calls.map(({ role }) => role)).toEqual(['author', 'feedback']);
});

test('each call names its strategy, and checks and the rubric score every result', async () => {
  const { result, handle } = await compareOne({
    strategies: ['single', 'improve'],
    maxPasses: 1,
    evaluators: 1,
    checks: { required: ['draft 1'] },
    rubric: { tone: 'Friendly.' },
  });
  expect(result.output.entries).toMatchObject([
    { passed: false, rubricTotal: 3 },
    { passed: true, rubricTotal: 4 },
  ]);
  expect((await handle.record()).calls.map(({ request }) => request.step).sort()).toEqual([
    'evaluator 1',
    'first draft',
    'improve · author',
    'rubric score of improve',
    'rubric score of single',
  ]);
});

test.each([
  ['usable', (_, usual) => usual],
  [
    'cut off',
    ({ draft, body }) =>
      draft && { content: 'x'.repeat(4 * (body.max_tokens ?? body.max_completion_tokens)), finishReason: 'length' },
  ],
])('the token cap holds for each strategy when replies are %s', async (_, script) => {
  const settings = { strategies: ['autoreason', 'critique-revise'], sameTokens: 4000, maxTokens: 300, evaluators: 1 };
  const { result, handle } = await compareOne(settings, script, { peak: 50 });
  const { calls } = await handle.record();
  for (const { strategy, stopReason, text } of result.output.entries) {
    const own = calls.filter(({ request }) => request.step.startsWith(strategy));
    expect(own.length).toBeGreaterThan(0);
    expect(own.reduce((total, call) => total + tokensOf(call.result.usage), 0)).toBeLessThanOrEqual(4000);
    expect([stopReason, text]).toEqual(['budget', expect.stringContaining('Simulated')]);
  }
});

test.each([
  [{ strategies: undefined }, 'No strategies are named'],
  [{ strategies: ['single', 'single'] }, 'each once'],
  [{ strategies: ['single', 'nope'] }, 'no strategy "nope"'],
  [{ strategies: ['single', 'code'] }, 'no test to run'],
  [{ input: [{ task: TASK, tests: 'some' }] }, 'it is not JSON'],
  [{ sameTokens: 100 }, 'leaves no room'],
  [{ maxPasses: 1000 }, 'Lower --max-passes'],
  [{ template: '{{task}} {{Answer}}' }, 'would show {{answer}}'],
])('%j is refused', async (change, message) => {
  const model = await lab.model();
  const request = { input: tasks(1), strategies: ['single', 'improve'], ...change };
  await expect(lab.client(model.env).compare(request)).rejects.toThrow(message);
  expect(model.calls).toEqual([]);
});

const tests = { visible: [{ stdout: 4 }] };
const NO_SANDBOX = { AUTOREASON_BWRAP_BIN: '/bin/false' };
test.each([
  [{ strategies: ['single', 'reason'], verifier: 'lean' }, {}, 'no verifier "lean"'],
  [{ strategies: ['single', 'reason'] }, NO_SANDBOX, '--unsafe-no-sandbox'],
  [{ strategies: ['single', 'improve'], tests }, NO_SANDBOX, '--unsafe-no-sandbox'],
  [{ strategies: ['single', 'code'], input: [{ task: TASK, tests: JSON.stringify(tests) }] }, NO_SANDBOX, 'sandbox'],
])('%j is refused before a draft is paid for', async (change, env, message) => {
  const model = await lab.model();
  await expect(lab.client({ ...model.env, ...env }).compare({ input: tasks(1), ...change })).rejects.toThrow(message);
  expect(model.calls).toEqual([]);
});
