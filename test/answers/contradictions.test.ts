import { expect, test } from 'vitest';
import { SILENT_PASS } from '../../src/core/checks/verification.js';
import { matchAnswer } from '../../src/tools/answers/match.js';
import { supportOf } from '../../src/tools/answers/support.js';

const hop = (evidence, block = 'print(f())') => ({ status: 'SUCCESS', evidence: evidence || SILENT_PASS, block });

function statusOf(answer, hops, task = 'A task.', verifier = 'python_interpreter') {
  const { status, isArgument } = supportOf(answer, hops, task, verifier);
  if (status !== 'SUCCESS') return 'refused';
  return isArgument ? 'steps-checked' : 'verified';
}

test.each([
  [[hop('18', 'assert eggs == 9\nprint(eggs * 2)')], '18', '9'],
  [[hop('18', 'assert total % 2 == 0\nprint(total)')], '18', '0'],
  [[hop('False', 'assert is_prime(7) == True\nprint(is_prime(1000001))')], 'No', 'Yes, 1000001 is prime.'],
  [[hop('ok', 'assert f() == 18\nprint("ok")')], '18', '20'],
  [[hop('True', 'assert f() == 18\nprint(True)')], '18', '20'],
  [[hop('18\nok', 'assert eggs == 9\nassert f() == 18')], '18', '9'],
  [[hop('20'), hop('18')], '18', '20'],
  [[hop('20'), hop('', 'assert f() == 18')], '18', '20'],
  [[hop('True'), hop('False')], 'No', 'Yes, it is prime'],
  [[hop('knight'), hop('knave')], 'knave', 'knight'],
  ...['True', 'ok', 'Looks fine to me'].map((later) => [[hop('18'), hop(later)], '18', '20']),
  ...['assert f() > 0', 'assert f() % 2 == 0', 'assert fits(18) == True'].map((later) => [
    [hop('18'), hop('', later)],
    '18',
    '0',
  ]),
])('the latest result decides: %j verifies %j and refuses %j', (hops, right, wrong) => {
  expect([statusOf(right, hops), statusOf(wrong, hops)]).toEqual(['verified', 'refused']);
});

test.each(['False', 'mismatch', 'That is wrong', 'Counterexample: 40', '20\nDone.'])(
  'a later %j undoes a result',
  (later) => {
    expect(statusOf('18', [hop('18'), hop(later)])).toBe('refused');
  },
);

test.each([
  ['18', 'She makes 18 dollars. That is all of her income.', 'She makes 20 dollars. That is all of her income.'],
  ['18', 'She makes 18 dollars. I hope that helps.', 'She makes 18 dollars. No, that is wrong.'],
  [
    '2/9',
    'The probability is 2/9. This follows by counting the outcomes.',
    'The probability is 7/11. This follows by counting the outcomes.',
  ],
  ['2/9', 'The probability is 2/9. The check printed 2/9.', 'The probability is 7/11. The check printed 2/9.'],
  [
    'count: 46 primes',
    'There are 46 primes. I counted them with a sieve.',
    'There are 47 primes. I counted them with a sieve.',
  ],
  ['False', 'No. It has the divisor 101.', '1000001 is prime. It has no small divisors.'],
  ['knave', 'A is a knave. This follows from his statement.', 'A is a knight. This follows from his statement.'],
  ['Al is a knave. Bo is a knight.', 'Al is a knave and Bo is a knight', 'Al is a knight. Bo is a knight.'],
  ['width: 3\nlength: 5', 'length = 5, width = 3', 'length: 3\nwidth: 5'],
  ['sum = 76127 for n = 1000', '76127', '1000'],
  ['76127 is the sum of the primes below 1000', '76127', '1000'],
  ['A: knave\nB: knight', 'A is a knave and B is a knight', 'A: knight\nB: knight'],
  ['It is indivisible by 7', 'indivisible by 7', 'It is divisible by 7'],
  ['2/9', 'It is 2/9. We computed 2/9.', 'It is 7/11. We computed 2/9.'],
  ['sum = 76127, n = 1000', '76127', '1000'],
  ['computed: 18, expected: 18', '18', '20'],
  ['total: 18', 'She makes $18 a day', 'She makes $20 a day'],
  ['Total: 18', 'Janet makes $18 a day', 'Janet makes $20 a day'],
  ['1, 2, 3', '[1, 2, 3]', '3, 1, 2'],
  ['2, 3', 'x = 3 or x = 2', 'x = 3 or x = 4'],
])('%j verifies %j and refuses %j', (printed, right, wrong) => {
  const statuses = [right, wrong].map((answer) => statusOf(answer, [hop(printed)], 'It stops at 1000.'));
  expect(statuses).toEqual(['verified', 'refused']);
});

test.each([
  'computed: 20, expected: 18',
  'computed=20 expected=18',
  'Expected: 18, got 20',
  'Is the answer 18? False',
  '18 False',
  'value: 18, matches: False',
])('%j does not verify 18', (printed) => {
  expect(statusOf('18', [hop(printed)])).toBe('refused');
});

test.each([
  ['width = 3, length = 5', 'The length is 5 and the width is 3.', 'width = 7, length = 5'],
  ['A: knave, B: knight', 'A is a knave and B is a knight', 'A: knight, B: knight'],
  ["{'A': 'knave', 'B': 'knight'}", 'B: knight, A: knave', 'A is a knight, B is a knave'],
  ['Alice has 3 and Bob has 5', 'Bob: 5, Alice: 3', 'Bob has 3 and Alice has 5'],
  ['True, True, False', 'yes, yes, no', 'True, False, True'],
  ['Alice, Bob', 'Alice and Bob', 'Bob, Alice'],
  ['No, it is 19', 'No, 19', 'No, it is 17'],
  ['C) 42', '(c) 42', 'A) 42'],
  ['B) Paris', 'B', 'B) London'],
  ['a loss of $50', 'He loses $50.', 'a profit of $50'],
  ['decreases by 20%', 'It falls by 20%.', 'increases by 20%'],
  ['Bob wins by 5', 'He wins by 5.', 'Alice wins by 5'],
  ['April 5', '5 April', 'March 5'],
  ['5 south', '5 to the south', '5 north'],
  ['1999-2000', '1999–2000', '2020-2021'],
  ['2-0', 'The score is 2-0.', '3-1'],
  ['2/4/2020', 'It is 2/4/2020.', '1/2/2020'],
  ['HO2', 'It is HO2.', 'H2O'],
  ['BA', 'It is BA.', 'AB'],
  ['x*y', 'yx', 'xz'],
])('%j is %j and is not %j, as a result and as a known answer', (result, right, wrong) => {
  expect([statusOf(right, [hop(result)]), statusOf(wrong, [hop(result)])]).toEqual(['verified', 'refused']);
  expect([right, wrong].map((reply) => matchAnswer(reply, result) === 'same')).toEqual([true, false]);
});

test('the task tells whether a bare list has an order', () => {
  expect(matchAnswer('3, 1, 2', '1, 2, 3', 'Sort them.')).toBe('different');
  expect(statusOf('3, 2', [hop('2, 3')], 'Solve x^2 + 6 = 5x.')).toBe('verified');
});

test.each(
  [
    ['sys.exit(0)\nassert f() == 18', 'refused'],
    ['if done:\n    exit()\nassert f() == 18', 'refused'],
    ['raise SystemExit\nassert f() == 18', 'refused'],
    ['if f() != 18:\n    raise SystemExit(0)', 'refused'],
    ['def main():\n    stop()\n    assert f() == 18\ndef stop():\n    os._exit(0)\nmain()', 'refused'],
    ['def main():\n    return 1\n    assert f() == 18\nmain()', 'refused'],
    ['def f():\n    return 9 * 2\nassert f() == 18\nsys.exit(0)', 'verified'],
    ['if broken:\n    sys.exit(1)\nassert f() == 18', 'verified'],
    ['def main():\n    assert f() == 18\n    return 0\nsys.exit(main())', 'verified'],
    ['process.exit(0);\nassert.equal(f(), 18);', 'refused', 'javascript'],
    ['function main() { if (x) return; assert.equal(f(), 18); }\nmain();', 'refused', 'javascript'],
    ['const f = () => { return 9 * 2; };\nassert.equal(f(), 18);', 'verified', 'javascript'],
  ].map(([block, expected, verifier]) => ({ block, expected, verifier })),
)('after $block, 18 is $expected', ({ block, expected, verifier }) => {
  expect(statusOf('18', [hop('', block)], 'A task.', verifier)).toBe(expected);
});

test.each(['True', 'False', '[]', 'solutions: []', 'ok'])('a proof is steps-checked after %j', (printed) => {
  const proof = 'Suppose sqrt(2) = p/q. Then p is even. Writing p = 2k shows that q is even as well, a contradiction.';
  expect(statusOf(proof, [hop(printed)], 'Prove that sqrt(2) is irrational.')).toBe('steps-checked');
});

test('a question that also asks for an explanation is not a proof', () => {
  expect(statusOf('91 is prime. It has no small divisors.', [hop('False')], 'Is 91 prime? Explain why.')).toBe(
    'refused',
  );
});

test('a printed objection outranks an assertion', () => {
  expect(statusOf('Yes', [hop('mismatch', 'assert f(2) == True')])).toBe('refused');
});

test.each([
  [
    'It covers 150 km at 60 km/h. How long does it take, in hours?',
    '2.5',
    ['2.5', '2.5 hours', '150 minutes'],
    '2.5 minutes',
  ],
  ['A pen costs $3. How many cents do two cost?', '600', ['600 cents', '$6'], '$600'],
  ['Ann, in second place, took 2 hours. How long did Bob take?', '150', ['150 minutes'], '15 minutes'],
  ['How much flour?', '2.25', ['2¼ cups', '2 ¼'], '2½'],
  ['When does it end?', '16:00:00', ['4 PM', '16:00'], '4 AM'],
])('for %j, a check that prints %j verifies %j and refuses %j', (task, printed, right, wrong) => {
  const answers = [...right, wrong];
  expect(answers.map((answer) => statusOf(answer, [hop(printed)], task))).toEqual([
    ...right.map(() => 'verified'),
    'refused',
  ]);
  expect(answers.map((answer) => matchAnswer(answer, printed, task) === 'same')).toEqual([
    ...right.map(() => true),
    false,
  ]);
});
