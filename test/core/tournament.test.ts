import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tally } from '../../src/core/index.js';
import { hash, seededRandom, shuffled } from '../../src/core/random.js';
import { permutations, rotatedOrders } from '../../src/core/tournament/orders.js';
import { decide, isSettled } from '../../src/core/tournament/verdict.js';

const ballot = fc.constantFrom(...permutations(['A', 'B', 'AB']));
const distinct = { A: 'A', B: 'B', AB: 'AB' };

test('ties go to A, and then to B', () => {
  expect(
    tally([
      ['A', 'B', 'AB'],
      ['B', 'AB', 'A'],
      ['AB', 'A', 'B'],
    ]),
  ).toEqual({ scores: { A: 6, B: 6, AB: 6 }, winner: 'A' });
  expect(
    tally([
      ['AB', 'B', 'A'],
      ['B', 'AB', 'A'],
    ]).winner,
  ).toBe('B');
});

test('a challenger must lead by the margin', () => {
  const ballots = [
    ['B', 'A', 'AB'],
    ['B', 'A', 'AB'],
  ];
  expect([1, 2, 3].map((margin) => tally(ballots, { margin }).winner)).toEqual(['B', 'B', 'A']);
});

test('no winner comes of no ballots, or of a broken one', () => {
  expect(() => tally([])).toThrow('no winner');
  expect(() => tally([['A', 'B']])).toThrow('must rank each');
  expect(() => tally([['A', 'A', 'B']])).toThrow('must rank each');
});

test('each candidate holds each position equally often, to within one', () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 8 }), fc.integer({ min: 1, max: 25 }), fc.integer(), (size, seats, seed) => {
      const items = Array.from({ length: size }, (_, index) => index);
      const orders = rotatedOrders(items, seats, (all, round) => shuffled(all, seededRandom(seed, round)));
      const counts = items.flatMap((item) =>
        items.map((place) => orders.filter((order) => order[place] === item).length),
      );
      expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
    }),
    { seed: 1 },
  );
});

test('shuffles are even, and the hash that stored runs rely on stays as it is', () => {
  const seen = new Map();
  for (let seed = 0; seed < 6000; seed++) {
    const order = shuffled(['a', 'b', 'c'], seededRandom(seed, 'pass')).join('');
    seen.set(order, (seen.get(order) ?? 0) + 1);
  }
  expect(seen.size).toBe(6);
  for (const count of seen.values()) expect(Math.abs(count - 1000)).toBeLessThan(120);
  expect(hash('autoreason')).toBe(354632210616040);
});

test('a settled verdict is the one that the full panel gives', () => {
  const contest = fc.record({
    standsAs: fc.constant(distinct),
    failing: fc.subarray(['A', 'B', 'AB']),
    margin: fc.nat(4),
  });
  let settled = 0;
  fc.assert(
    fc.property(
      contest,
      fc.array(ballot, { minLength: 1, maxLength: 6 }),
      fc.array(ballot, { minLength: 1, maxLength: 3 }),
      (rules, cast, rest) => {
        if (!isSettled(rules, cast, rest.length)) return;
        settled++;
        const { winner, byDisqualification } = decide(rules, cast);
        expect(decide(rules, [...cast, ...rest])).toMatchObject({ winner, byDisqualification });
      },
    ),
    { seed: 2, numRuns: 3000 },
  );
  expect(settled).toBeGreaterThan(100);
});
