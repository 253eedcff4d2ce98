import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/core/errors.js';
import { seededRandom } from '../../src/core/random.js';
import { kendallW, pairwiseAgreement, spearman } from '../../src/core/statistics/agreement.js';
import { bootstrapInterval } from '../../src/core/statistics/bootstrap.js';
import { lengthControlledWinRate } from '../../src/core/statistics/length-control.js';
import { mcnemar } from '../../src/core/statistics/mcnemar.js';
import { pairedVerdict } from '../../src/core/statistics/verdict.js';
import { sharedRows } from '../support/shared-data.js';

// Values with many digits were computed with SciPy.
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

test('mcnemar is exact, symmetric and stable for large counts', () => {
  expect(mcnemar(11, 5)).toBeCloseTo(0.210113525390625, 12);
  expect(mcnemar(0, 6)).toBeCloseTo(2 / 64, 12);
  expect(mcnemar(4900, 5100)).toBeCloseTo(0.0465855277, 8);
  expect([mcnemar(0, 0), mcnemar(7, 7)]).toEqual([1, 1]);
  expect(() => mcnemar(-1, 2.5)).toThrow(InputError);
});

test("the recorded code outcomes give the paper's table", (context) => {
  const rows = sharedRows(context, 'paper/code-outcomes.jsonl').sort((a, b) => a.problem.localeCompare(b.problem));
  const passes = (name) => rows.filter(({ strategy }) => strategy === name).map((row) => Number(row.private));
  const scores = { autoreason: passes('autoreason'), critique: passes('critique'), single: passes('single') };
  expect(Object.values(scores).map((values) => Math.round(100 * bootstrapInterval(values, 1).mean))).toEqual([
    77, 74, 73,
  ]);
  const { summary, pairs } = pairedVerdict(scores, 1);
  expect(pairs.find(({ ahead, behind }) => ahead === 'autoreason' && behind === 'single').p).toBeCloseTo(0.21, 3);
  expect(summary).toBe('no clear difference');
});

test('the bootstrap follows its seed, and agrees with the normal interval on many tasks', () => {
  const wins = times(400, (task) => task % 2);
  const { low, high } = bootstrapInterval(wins, 1);
  expect(low).toBeCloseTo(0.451, 2);
  expect(high).toBeCloseTo(0.549, 2);
  const scores = times(20, Math.sqrt);
  expect(bootstrapInterval(scores, 1)).toEqual(bootstrapInterval(scores, 1));
  expect(bootstrapInterval(scores, 1)).not.toEqual(bootstrapInterval(scores, 2));
  expect(() => bootstrapInterval([], 1)).toThrow(InputError);
});

describe('pairedVerdict', () => {
  /** Scores that share each task's difficulty. The first strategy is ahead by `lead`. */
  function simulate(random, { tasks, strategies, lead = 0, passFail = false }) {
    const difficulty = times(tasks, random);
    const scoresOf = (index) =>
      difficulty
        .map((base) => base + random() + (index === 0 ? lead : 0))
        .map((score) => (passFail ? Number(score > 1) : Math.round(score * 10)));
    return pairedVerdict(Object.fromEntries(times(strategies, (index) => [`s${index}`, scoresOf(index)])), random());
  }

  test('gives the permutation p, exactly for few tasks and by sampling for many', () => {
    const p = (a) => pairedVerdict({ a, b: a.map(() => 0) }, 1).pairs[0].p;
    expect(p([3, 1, 4, -1, 5, 9, 2, -6])).toBe(0.25);
    expect(p([3, 1, 4, -1, 5, 9, 2, -6, 5, 3, -5, 8, -9, 7, 9, 3])).toBeCloseTo(0.10458, 1);
  });

  test.each([3, 8, 20, 50])('seldom calls equal strategies different on %i tasks', (tasks) => {
    const random = seededRandom('equal', tasks);
    for (const strategies of [2, 3, 5]) {
      const verdicts = times(400, (run) => simulate(random, { tasks, strategies, passFail: run % 4 === 0 }));
      const wrong = verdicts.filter(({ pairs }) => pairs.some(({ clear }) => clear));
      expect(wrong.length / verdicts.length).toBeLessThan(0.07);
    }
  });

  test('finds a planted better strategy', () => {
    const random = seededRandom('planted');
    const verdicts = times(30, () => simulate(random, { tasks: 30, strategies: 4, lead: 0.4 }));
    expect(verdicts.filter(({ best }) => best === 's0').length).toBeGreaterThanOrEqual(27);
  });

  test('says what it can when no strategy is best', () => {
    expect(pairedVerdict({ a: [3, 3, 3], b: [1, 1, 1] }, 1).summary).toContain('at least 6 tasks');
    const [ones, zeros] = [Array(8).fill(1), Array(8).fill(0)];
    expect(pairedVerdict({ a: ones, b: ones, c: zeros }, 1)).toMatchObject({
      best: null,
      summary: 'a beats c, b beats c; otherwise no clear difference',
    });
    expect(() => pairedVerdict({ a: [1, 2], b: [1] }, 1)).toThrow(InputError);
  });
});

test("Kendall's W runs from discord to unanimity", () => {
  const w = (...ballots) => kendallW(ballots.map((ballot) => [...ballot]));
  expect([w('xyz', 'zyx'), w('xyz', 'xzy', 'yxz', 'xyz'), w('xyz', 'xyz'), w('xyz')]).toEqual([0, 0.5625, 1, null]);
  expect(() => w('xyz', 'xy')).toThrow(InputError);
});

test('agreement with ratings allows for ties', () => {
  expect(spearman([1, 2, 2, 4, 5, 3], [2, 1, 3, 3, 5, 4])).toBeCloseTo(0.779411764706, 10);
  expect(pairwiseAgreement([1, 2, 2, 0], [1, 2, 3, 3])).toBe(2.5 / 5);
  expect(pairwiseAgreement([1, 2, 3], [10, 20, 30])).toBe(1);
  expect([spearman([1, 2], [3, 3]), pairwiseAgreement([1, 2], [3, 3])]).toEqual([null, null]);
  expect(() => spearman([1], [1, 2])).toThrow(InputError);
});

describe('lengthControlledWinRate', () => {
  const random = seededRandom('length');
  const matches = (chance) =>
    times(2000, () => {
      const gap = random() * 1.2 - 0.3;
      return { win: Number(random() < chance(gap)), words: Math.round(300 * Math.exp(gap)), otherWords: 300 };
    });

  test('removes a lead that length alone explains', () => {
    const verbose = matches((gap) => 1 / (1 + Math.exp(-4 * gap)));
    expect(verbose.filter(({ win }) => win).length / verbose.length).toBeGreaterThan(0.65);
    expect(lengthControlledWinRate(verbose)).toBeCloseTo(0.5, 1);
  });

  test('keeps a lead that it does not', () => {
    expect(lengthControlledWinRate(matches(() => 0.8))).toBeCloseTo(0.8, 1);
    expect(lengthControlledWinRate(matches(() => 1))).toBeGreaterThan(0.99);
  });

  test('gives no figure when one side is always longer', () => {
    expect(lengthControlledWinRate([{ win: 1, words: 9, otherWords: 5 }])).toBeNull();
  });
});
