import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { TASK, useLab } from '../support/lab.js';

const lab = useLab();
const tasks = (count) => Array.from({ length: count }, (_, index) => ({ task: `${TASK} Office ${index}.` }));
const drafts = (model) => model.calls.filter(({ role, draft }) => role === 'author' && !draft);
const prices = { cheap: { input: 1, output: 1 }, strong: { input: 30, output: 30 } };

test('sets models and prompts against each other, and show and resume give the verdict', async () => {
  const model = await lab.model(({ model: name, prompt }) =>
    name === 'strong' || prompt.includes('Think twice') ? 'Answer: 7' : 'Answer: 8',
  );
  const rows = tasks(8).map((row) => ({ ...row, answer: 7 }));
  lab.write('sums.csv', stringify(rows, { header: true }));
  lab.write('priced.yaml', JSON.stringify({ prices }));
  lab.write('arms/careful.txt', 'Think twice.');
  lab.write(
    'arms/arms.yaml',
    'as-flags:\nbig-one: { model: strong, max-tokens: 777, temperature: 0 }\ncareful: { prompts: { draft: careful.txt } }',
  );
  const flags = ['--arms', 'arms/arms.yaml', '--strategy', 'single', '--author-model', 'cheap', '--temperature', '1'];
  const command = ['compare', 'sums.csv', ...flags, '--config', 'priced.yaml', '--id', 'sums'];

  const done = await lab.cli([...command, '--json'], model.env);
  expect(done.status, done.stderr).toBe(0);
  const settings = model.calls.map(({ model: name, body }) => `${name} ${body.temperature} ${body.max_tokens}`);
  expect(
    Object.fromEntries([...new Set(settings)].map((one) => [one, settings.filter((s) => s === one).length])),
  ).toEqual({ 'cheap 1 4096': 16, 'strong 0 777': 8 });
  const standings = Object.fromEntries(done.json().standings.map((one) => [one.strategy, one]));
  expect(standings).toMatchObject({
    'as-flags': { passRate: { mean: 0 }, calls: 1 },
    'big-one': { passRate: { mean: 1 }, calls: 1 },
    careful: { passRate: { mean: 1 }, calls: 1 },
  });
  expect(standings['big-one'].cost / standings['as-flags'].cost).toBeCloseTo(30);

  const verdict = `Verdict: ${done.json().verdict}.`;
  expect((await lab.cli(['show', 'sums'])).stdout).toContain(verdict);
  expect((await lab.cli(['show', 'sums', '--json'])).json()).toMatchObject({ kind: 'batch', tasks: 8 });
  const resumed = await lab.cli(['resume', 'sums'], model.env);
  expect(resumed.stderr).toContain(verdict);
  expect(
    resumed.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).row),
  ).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(await lab.client().report('sums')).toContain('model: strong');
  expect(model.calls).toHaveLength(24);
});

test('arms share a first draft only where they would ask for it alike, as the forecast counts', async () => {
  const model = await lab.model();
  const client = lab.client(model.env);
  const arms = {
    alone: { strategy: 'single' },
    other: { strategy: 'single', authorModel: 'other' },
    harsh: { strategy: 'critique-revise', maxPasses: 1, criticModel: 'harsh', prompts: { critic: 'Be harsh.' } },
    otherImproved: { strategy: 'improve', maxPasses: 2, model: 'other' },
  };
  const request = { input: tasks(1), arms, maxPasses: 9, evaluatorModel: 'fresh', evaluators: 3 };
  const { standings, usage, warnings } = await client.compare(request);
  expect(drafts(model).map((call) => call.model)).toEqual(['scripted', 'other']);
  expect(model.calls.filter(({ prompt }) => prompt.includes('Be harsh.')).map((call) => call.model)).toEqual(['harsh']);
  expect(Object.fromEntries(standings.map(({ strategy, calls }) => [strategy, calls]))).toEqual({
    alone: 1,
    other: 1,
    harsh: 3,
    otherImproved: 3,
  });
  const ballots = model.calls.filter(({ role }) => role === 'judge');
  expect(ballots.map((call) => call.model)).toEqual(['fresh', 'fresh', 'fresh']);
  expect(ballots.filter(({ prompt }) => /alone|harsh|otherImproved/.test(prompt))).toEqual([]);
  expect(warnings.map(({ code }) => code)).not.toContain('panel-bias');
  expect((await client.forecastBatch({ ...request, strategy: 'compare' })).most.calls).toBe(usage.calls);
});

test('where only the arms name models, each sits on the panel, with a warning', async () => {
  const model = await lab.model(({ role, model: name }, usual) => (role === 'author' ? `By ${name}.` : usual));
  const arms = { a: { model: 'cheap' }, b: { model: 'strong' } };
  const { warnings } = await lab
    .client({ OPENAI_BASE_URL: model.baseUrl })
    .compare({ input: tasks(1), arms, strategy: 'single', evaluators: 2 });
  const judges = model.calls.filter(({ role }) => role === 'judge').map((call) => call.model);
  expect(judges.sort()).toEqual(['cheap', 'strong']);
  expect(warnings.map(({ code }) => code)).toContain('panel-bias');
});

test('arms that only return the given draft are said to show nothing of their models', async () => {
  const model = await lab.model();
  const arms = { a: { model: 'cheap' }, b: {} };
  const input = [{ task: TASK, draft: 'The office closes.' }];
  const { warnings } = await lab
    .client(model.env)
    .compare({ input, arms, strategy: 'single', evaluatorModel: 'fresh' });
  expect(warnings).toMatchObject([{ code: 'arm-unused', message: expect.stringContaining('(a)') }]);
});

test("a config's arms reach no ordinary run, and give way to --strategies", async () => {
  const model = await lab.model();
  const config = { arms: { a: { model: 'unpriced' }, b: {} }, prices: { scripted: prices.cheap } };
  const client = lab.client(model.env, { config });
  const run = await client.start({ task: TASK, strategy: 'single', maxCost: 1 });
  await run.result();
  expect((await run.record()).spec).not.toHaveProperty('arms');
  const { standings } = await client.compare({ input: tasks(1), strategies: ['single', 'improve'], maxPasses: 1 });
  expect(standings.map(({ strategy }) => strategy).sort()).toEqual(['improve', 'single']);
});

test.each([
  [{ arms: { a: {} } }, 'from 2 to 10 arms'],
  [{ arms: { a: {}, b: { maxWords: 5 } } }, 'arms.b.maxWords: It holds for every arm alike'],
  [{ arms: { a: {}, b: { modle: 'x' } } }, 'unknown key "arms.b.modle"'],
  [{ arms: { a: {}, b: { strategy: 'debug' } } }, '"debug" cannot be compared'],
  [
    { arms: { a: {}, b: { strategy: 'single', prompts: { critic: 'x' } } } },
    'The arm "b": single has no prompt "critic"',
  ],
  [{ arms: { a: {}, b: { model: 'strong' } }, maxCost: 1 }, 'The arm "a": --max-cost cannot be held'],
  [{ arms: { a: {}, b: { model: '{{task}}' } } }, 'no column fills an arm'],
  [{ arms: { a: {}, b: {} }, strategies: ['single', 'improve'] }, 'Both arms and strategies'],
])('refuses %j', async (request, message) => {
  const client = lab.client({ ...(await lab.model()).env }, { config: { prices } });
  await expect(client.startComparison({ input: tasks(1), ...request })).rejects.toThrow(message);
});
