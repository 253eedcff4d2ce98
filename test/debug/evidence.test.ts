import fc from 'fast-check';
import { expect, test } from 'vitest';
import { capEvidence, MAX_EVIDENCE_CHARS } from '../../src/core/checks/verification.js';

const many = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
const NOISE = many(600, (n) => `ok ${n} - reports a FAILED job as an Error\n[warn] retry ${n} failed`);

test.each([
  ['TAP', 'not ok 301 - rounds\n  ---\n  expected: 3\n  actual: 2'],
  ['Jest', '  ● price › rounds\n\n    Expected: 3\n    Received: 2'],
  ['Mocha', '  1) price\n       rounds:\n      -2\n      +3'],
  ['pytest', '____ test_rounds ____\n>       assert price(2) == 3\nE       assert 2 == 3'],
  ['unittest', 'ERROR: test_rounds (test_price.Price)\n-----\n  File "price.py", line 2'],
  ['Go', '--- FAIL: TestRounds (0.00s)\n    price_test.go:9: got 2, want 3'],
  ['Cargo', "thread 'rounds' panicked at src/lib.rs:9:5:\n  left: 2\n right: 3"],
  ['a script', 'TypeError: price is not a function\n    at check.js:2'],
])('a failure of %s survives in the middle of long output', (_, failure) => {
  const capped = capEvidence(`start\n${NOISE}\n${failure}\n${NOISE}\nend`);
  expect(capped).toContain(failure);
  expect(capped).toMatch(/^start.*end$/s);
});

test('each of many failures is named, and the first is shown whole', () => {
  const failure = (n) => `not ok ${n} - case\n${many(12, (line) => `  detail ${n}.${line}`)}`;
  const capped = capEvidence(many(30, (n) => `${NOISE}\n${failure(n)}\n${NOISE}`));
  expect(capped.match(/^not ok/gm)).toHaveLength(30);
  expect(capped).toContain(failure(0));
});

test('a failure survives in one long line', () => {
  expect(capEvidence(`${'.'.repeat(9000)} FAILED rounds ${'.'.repeat(9000)}`)).toContain('FAILED rounds');
});

test('what is kept fits, splits no character, and adds up with what is left out', () => {
  const part = fc.tuple(
    fc.constantFrom('\n', '😀', 'x', ' FAIL a\n', 'b Error ', 'ok\n'),
    fc.integer({ min: 1, max: 900 }),
  );
  const property = fc.property(fc.array(part, { minLength: 20, maxLength: 60 }), (parts) => {
    const text = parts.map(([word, count]) => word.repeat(count % 3 ? count : 1)).join('');
    const capped = capEvidence(text);
    expect([capped.length <= MAX_EVIDENCE_CHARS, capped.isWellFormed()]).toEqual([true, true]);
    const gaps = [...capped.matchAll(/\[(\d+) characters left out\]\n/g)];
    const length = gaps.reduce((sum, [note, count]) => sum + Number(count) - note.length, capped.length);
    // A note may add one line break before itself.
    expect(length - text.length).toBeGreaterThanOrEqual(0);
    expect(length - text.length).toBeLessThanOrEqual(gaps.length);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
