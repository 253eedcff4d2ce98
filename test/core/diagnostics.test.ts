import { expect, test } from 'vitest';
import {
  drift,
  fingerprint,
  inventedQuotes,
  lengthTrend,
  lookAlike,
  oscillation,
  positionBias,
  rubberStamp,
} from '../../src/core/advice/diagnostics.js';
import { seededRandom } from '../../src/core/random.js';
import { sharedRows } from '../support/shared-data.js';

test('drift is the incumbent winning under 15%, from pass 10', () => {
  const run = (kept, replaced) => [...Array(kept).fill('A'), ...Array(replaced).fill('AB')];
  expect(drift(run(0, 9))).toBeNull();
  expect(drift(run(1, 9))).toMatchObject({ code: 'drift', message: expect.stringContaining('1 of 10') });
  expect(drift(run(3, 17))).toBeNull();
});

test('drift catches 10 of the 11 recorded runs that never converge, and flags 6 of the 39 that do', (context) => {
  const runs = sharedRows(context, 'paper/trajectories.jsonl');
  const flagged = (group) => [
    group.filter(({ winners }) => winners.some((_, pass) => drift(winners.slice(0, pass + 1)))).length,
    group.length,
  ];
  expect(flagged(runs.filter(({ convergedAt }) => convergedAt === null))).toEqual([10, 11]);
  expect(flagged(runs.filter(({ convergedAt }) => convergedAt !== null))).toEqual([6, 39]);
});

test('candidates look alike only when all of them do', () => {
  const text = Array.from({ length: 100 }, (_, index) => `word${index}`).join(' ');
  const edited = text.replace('word50', 'other');
  expect(lookAlike([text, edited, text.toUpperCase()]).code).toBe('look-alike');
  expect(lookAlike([text, edited, text.split(' ').reverse().join(' ')])).toBeNull();
  expect(lookAlike([text, `${text} ${text.replaceAll('word', 'more')}`])).toBeNull();
  expect(lookAlike([text])).toBeNull();
});

test('judges who follow position are found within two passes', () => {
  expect(positionBias([3, 0, 0])).toBeNull();
  expect(positionBias([0, 0, 6])).toMatchObject({
    code: 'position-bias',
    message: expect.stringContaining('position 3'),
  });
  expect(positionBias([0, 0, 0])).toBeNull();
});

test('fair judges are seldom accused over 25 passes', () => {
  const random = seededRandom('fair');
  const accused = Array.from({ length: 1000 }).filter(() => {
    const counts = [0, 0, 0];
    return Array.from({ length: 25 }).some(() => {
      for (let judge = 0; judge < 3; judge++) counts[Math.floor(random() * 3)]++;
      return positionBias(counts);
    });
  });
  expect(accused.length).toBeLessThan(50);
});

test('oscillation is an earlier draft returning, whatever its white space', () => {
  const after = (...drafts) => oscillation(drafts.map(fingerprint));
  expect(after('a b', 'c', ' a\n b').code).toBe('oscillation');
  expect(after('a', 'b', 'b')).toBeNull();
  expect(after('a', 'b', 'c')).toBeNull();
  expect(after()).toBeNull();
});

test.each([
  [[400, 500, 500, 620], 'length-growing'],
  [[400, 300, 250], 'length-shrinking'],
  [[400, 450, 480], undefined],
  [[400, 120, 120], undefined],
  [[], undefined],
])('lengths %j are %s', (counts, code) => {
  expect(lengthTrend(counts)?.code).toBe(code);
});

test.each([
  [{ round: 1, issues: 0, failedChecks: 0 }, 'rubber-stamp'],
  [{ round: 3, issues: 0, failedChecks: 1 }, 'rubber-stamp'],
  [{ round: 2, issues: 0, failedChecks: 0 }, undefined],
  [{ round: 1, issues: 2, failedChecks: 1 }, undefined],
])('feedback %j is %s', (feedback, code) => {
  expect(rubberStamp(feedback)?.code).toBe(code);
});

test('a quote is invented only when its words are not in the draft', () => {
  const draft = 'We’re **sorry** for the\noutage. It lasted 40 minutes.';
  expect(inventedQuotes(draft, ['"we\'re sorry for the outage"', 'It lasted … minutes', '', 'N/A'])).toBeNull();
  expect(inventedQuotes(draft, ['sorry', 'It lasted 50 minutes']).message).toContain('(1 of 2 quotes)');
});
