import { describe, expect, test } from 'vitest';
import { bordaPoints, winShare } from '../../src/core/compare/comparison.js';
import { textIdOf } from '../../src/core/compare/ratings.js';
import { summarizeComparison } from '../../src/core/compare/summary.js';
import { seededRandom } from '../../src/core/random.js';
import { comparisonNotes, pairsTable, standingsTable } from '../../src/report/comparison-tables.js';
import { sharedRows } from '../support/shared-data.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const usage = { calls: 1, inputTokens: 10, outputTokens: 10, cost: null };
const entry = (strategy, own = {}) => ({ strategy, judgedAs: strategy, text: strategy, words: 100, usage, ...own });
const taskOf = (row, entries, rankings = []) => ({
  row,
  task: `Task ${row}`,
  entries,
  seats: rankings.length,
  judges: rankings.map((ranking) => ({ ranking })),
});

/** Seven noisy judges rank texts whose merit varies from task to task, so their votes are far from independent. */
function simulated(seed, tasks, edges) {
  const random = seededRandom(seed);
  const names = Object.keys(edges);
  return times(tasks, (row) => {
    const merits = names.map((name) => edges[name] + random());
    const rankings = times(7, () =>
      names
        .map((name, index) => ({ name, seen: merits[index] + random() / 2 }))
        .sort((a, b) => b.seen - a.seen)
        .map(({ name }) => name),
    );
    return taskOf(
      row,
      names.map((name) => entry(name)),
      rankings,
    );
  });
}

test("the recorded code outcomes give the paper's table", (context) => {
  const rows = sharedRows(context, 'paper/code-outcomes.jsonl');
  const tasks = [...new Set(rows.map(({ problem }) => problem))].map((problem, row) =>
    taskOf(
      row,
      rows.filter((one) => one.problem === problem).map((one) => entry(one.strategy, { passed: one.private })),
    ),
  );
  const summary = summarizeComparison(tasks, 0);
  expect(
    standingsTable(summary)
      .slice(1)
      .map(([name, rate]) => `${name} ${rate.split(' ')[0]}`),
  ).toEqual(['autoreason 77%', 'critique 74%', 'single 73%']);
  expect(
    pairsTable(summary)
      .find(([pair]) => pair === 'autoreason vs single')
      .at(-1),
  ).toBe('0.210');
  expect(summary.verdict).toBe('no clear difference');
});

describe('in seeded simulations', () => {
  test('equal strategies are called different about 5% of the time at most', () => {
    const summaries = times(400, (seed) => summarizeComparison(simulated(seed, 12, { a: 0, b: 0, c: 0 }), seed));
    const called = summaries.filter(({ verdict }) => !verdict.startsWith('no clear difference')).length;
    console.info(`Equal strategies were called different in ${called} of 400 simulations.`);
    expect(called / 400).toBeLessThanOrEqual(0.06);
  });

  test('a better strategy is found', () => {
    const found = times(20, (seed) => summarizeComparison(simulated(seed, 30, { a: 0, b: 0.5, c: 0 }), seed).best);
    expect(found.filter((best) => best === 'b').length).toBeGreaterThanOrEqual(18);
    expect(found.filter((best) => best !== 'b' && best !== null)).toEqual([]);
  });
});

test('identical results share their points, and a failed check loses whatever the judges say', () => {
  const entries = [
    entry('a', { passed: true }),
    entry('b', { judgedAs: 'a', passed: true }),
    entry('c', { passed: false }),
  ];
  const task = taskOf(
    1,
    entries,
    times(7, () => ['c', 'a']),
  );
  expect(entries.map((one) => bordaPoints(task, one))).toEqual([10.5, 10.5, 21]);
  expect(entries.map((one) => winShare(task, one))).toEqual([0.75, 0.75, 0]);
});

test('length control takes away a lead that length explains, and says when it cannot tell', () => {
  const tasksWhere = (isLonger) =>
    times(40, (row) =>
      taskOf(
        row,
        [entry('a', { words: isLonger(row) ? 200 : 50 }), entry('b')],
        times(7, () => (isLonger(row) ? ['a', 'b'] : ['b', 'a'])),
      ),
    );
  const [leader] = summarizeComparison(
    tasksWhere((row) => row % 4 > 0),
    0,
    { lengthControlled: true },
  ).standings;
  expect(leader.winRate.mean).toBe(0.75);
  expect(leader.lengthControlled).toBeLessThan(0.65);
  const always = summarizeComparison(
    tasksWhere(() => true),
    0,
    { lengthControlled: true },
  );
  expect(comparisonNotes(always).join()).toContain('no win rate at equal length');
});

test('ratings are held against the judges and the rubric apart', () => {
  const tasks = times(4, (row) =>
    taskOf(row, [entry('a', { rubricTotal: 3 }), entry('b', { rubricTotal: 5 })], [['a', 'b']]),
  );
  const ratings = tasks.flatMap((task) =>
    task.entries.map((one, place) => ({ textId: textIdOf(task, one), rating: 5 - place })),
  );
  expect(summarizeComparison(tasks, 0, { ratings }).ratings).toMatchObject([
    { scorer: 'judges', texts: 8, pairs: { mean: 1 }, spearman: 1 },
    { scorer: 'rubric', texts: 8, pairs: { mean: 0 }, spearman: -1 },
  ]);
  expect(() => summarizeComparison(tasks, 0, { ratings: [{ textId: 'x', rating: 1 }] })).toThrow('no text of this');
});
