import { expect, test } from 'vitest';
import { SILENT_PASS } from '../../src/core/checks/verification.js';
import { supportOf } from '../../src/tools/answers/support.js';
import { sharedRows } from '../support/shared-data.js';
import { slowCases } from '../support/slow.js';
import { PROOF } from './proof.js';

const tex = String.raw;
const EGGS =
  'Her ducks lay 16 eggs a day. She eats 3, bakes with 4, and sells the rest at $2 each. What does she make?';

function statusOf(answer, evidence, { block = 'print(result)', task = EGGS, verifier = 'python_interpreter' } = {}) {
  const { status, isArgument } = supportOf(answer, [{ block, evidence, status: 'SUCCESS' }], task, verifier);
  if (status !== 'SUCCESS') return 'refused';
  return isArgument ? 'steps-checked' : 'verified';
}

test.each([
  ['2/9', '7/11', 'refused'],
  ['2/9', tex`\frac{9}{2}`, 'refused'],
  ['2/9', tex`$\frac{2}{9}$`, 'verified'],
  ['She makes 18 dollars', '$16', 'refused'],
  ['She makes 18 dollars', '$18', 'verified'],
  ['[2, 3, 5, 47, 199]\ncount: 46 primes', '47', 'refused'],
  ['[2, 3, 5, 47, 199]\ncount: 46 primes', 'There are 46 primes.', 'verified'],
  ['knave', 'knight', 'refused'],
  ['knave', 'A is a knight.', 'refused'],
  ['knave', 'A is not a knave.', 'refused'],
  ['knave', 'A is a knave.', 'verified'],
  ['A is a knave', 'knave', 'verified'],
  ['False', 'Yes, 1000001 is prime.', 'refused'],
  ['False', '1000001 is prime.', 'refused'],
  ['False', 'No, 1000001 = 101 × 9901.', 'verified'],
  ['False', 'We try every divisor up to the root. Each leaves a remainder. So 1000001 is prime.', 'refused'],
  ['1.84e+19', tex`1.84 \times 10^{19}`, 'verified'],
  ['62.5', '62.5 minutes (1 hour, 2 minutes and 30 seconds)', 'verified'],
  ['18', 'She has 9 eggs left.\nAt $2 each, she makes $18.', 'verified'],
  ['18', 'She has 9 eggs left.\nSo she makes 16 dollars a day.', 'refused'],
  ['18', '17\n\nShe sells 9 eggs, which would be 18 dollars.', 'refused'],
  ['18', '18\n\nShe sells 9 eggs at $2.', 'verified'],
  ['18', '17 or 18', 'refused'],
  ['18', 'at least 18', 'refused'],
  ['18', 'She makes a good deal of money.', 'refused'],
  ['9\n18', '9', 'refused'],
  ['Done.', '18', 'refused'],
  ['Verified: 18', '18', 'verified'],
  ['Errors: 0', '0', 'refused'],
  ['[2, 3, 5]', '- 2\n- 3\n- 5', 'verified'],
  ['[2, 3, 5]', '2\n3\n7', 'refused'],
  ['[2, 3, 5]', '5, 3, 2', 'refused'],
  ['2\n3\n5', '2, 3, 5', 'verified'],
  ['2\n3\n5', '3, 5', 'refused'],
  ["['knight', 'knave']", 'knight, knave', 'verified'],
  ["['knight', 'knave']", 'knave, knight', 'refused'],
  ['x = 3, y = 4', 'y = 4 and x = 3', 'verified'],
  ['x = 3, y = 4', 'x = 4, y = 3', 'refused'],
  ...['True', 'False', 'No solution below 1000.', 'ok', '0', '[]', '4*k**2'].map((printed) => [
    printed,
    PROOF,
    'steps-checked',
  ]),
])('after the check printed %j, the answer %j is %s', (evidence, answer, expected) => {
  expect(statusOf(answer, evidence)).toBe(expected);
});

test.each([
  ['assert (16 - 3 - 4) * 2 == 18', 'verified'],
  ['income = 9 * 2\nexpected = 18\nassert expected == income and income > 0, "no"', 'verified'],
  ['assert abs(income() - 18) < 1e-9', 'verified'],
  ['assert math.isclose(income(), 18.0)', 'verified'],
  ['if income() != 18:\n    raise SystemExit(1)', 'verified'],
  ['def main():\n    assert income() == 18\nif __name__ == "__main__":\n    main()', 'verified'],
  ['total = 0\nfor egg in range(9):\n    total += 2\nassert total == 18', 'verified'],
  ['assert 18 == 18', 'refused'],
  ['answer = 18\nassert answer == 18', 'refused'],
  ['assert income() != 18', 'refused'],
  ['assert not income() == 18', 'refused'],
  ['assert income() == 18 or True', 'refused'],
  ['assert income() == 18 + 1', 'refused'],
  ['assert income(18) > 0  # == 18', 'refused'],
  ['assert abs(income() - 18) < 5', 'refused'],
  ['def never():\n    assert income() == 18', 'refused'],
  ['try:\n    assert income() == 18\nexcept AssertionError:\n    pass', 'refused'],
  ['note = "assert income() == 18"', 'refused'],
])('after %j passed in silence, 18 is %s', (block, expected) => {
  expect(statusOf('18', SILENT_PASS, { block })).toBe(expected);
});

test.each([
  ['const income = 9 * 2;\nassert.strictEqual(income, 18);', 'verified'],
  ['assert(income() === 18);', 'verified'],
  ['if (income() !== 18) throw new Error("no");', 'verified'],
  ['const income = 18;\nassert.equal(income, 18);', 'refused'],
  ['assert.notEqual(income(), 18);', 'refused'],
  ['console.assert(income() === 18);', 'refused'],
])('in JavaScript, after %j passed in silence, 18 is %s', (block, expected) => {
  expect(statusOf('18', SILENT_PASS, { block, verifier: 'javascript' })).toBe(expected);
});

const SPELLINGS = [
  String,
  (value) => `$${value.toLocaleString('en')}`,
  (value) => value.toFixed(2),
  (value) => tex`$\boxed{${value}}$`,
  (value) => `**${value}** in all`,
  (value) => `The answer is ${value.toLocaleString('en')}.`,
  (value) => `It comes to ${value} units each time.`,
  (value) => tex`\frac{${value * 2}}{2}`,
];

test('on GSM8K, every right answer is verified in each spelling, and no wrong one is accepted', (context) => {
  const [right, wrong] = [[], []];
  const problems = sharedRows(context, 'self-refine/gsm.jsonl');
  for (const { input: task, target } of [...problems.slice(0, 20), ...slowCases(...problems.slice(20))]) {
    const figures = task.match(/\d[\d,]*(?:\.\d+)?/g)?.map((figure) => Number(figure.replaceAll(',', ''))) ?? [];
    const others = [target + 1, target - 1, -target, ...figures].filter((value) => value !== target);
    for (const evidence of [String(target), `Answer: ${target}.0`]) {
      const tried = (value) =>
        SPELLINGS.map((spell) => [spell(value), evidence, statusOf(spell(value), evidence, { task })]);
      right.push(...tried(target));
      wrong.push(...others.flatMap(tried));
    }
  }
  console.info(`${right.length} right answers and ${wrong.length} wrong ones were tried.`);
  expect(right.filter(([, , status]) => status !== 'verified')).toEqual([]);
  expect(wrong.filter(([, , status]) => status !== 'refused')).toEqual([]);
});

test.each([
  ['391', 'SUCCESS'],
  ['392', 'INCONCLUSIVE'],
  ['Yes', 'SUCCESS'],
  ['No', 'INCONCLUSIVE'],
])('"true" from a verifier of your own is a pass of its block: the answer %s is %s', (answer, status) => {
  const hops = [{ block: '391', evidence: 'true', status: 'SUCCESS' }];
  expect(supportOf(answer, hops, 'Is there a multiple of 17 above 380?', 'multiple').status).toBe(status);
});
