import { expect, test } from 'vitest';
import { matchAnswer } from '../../src/tools/answers/match.js';
import { sharedRows } from '../support/shared-data.js';

const tex = String.raw;

test.each([
  ['So 6 × 7 is 42.', '42', true],
  ['42 is tempting.\n**Answer:** 41\nThanks.', '42', false],
  ['**Answer:** $1,200.00\nI checked it 2 times.', '1200', true],
  ['**Answer:**\n\\boxed{1/2}', '0.5', true],
  ['It is 1e3', '1000', true],
  ['It is 1e3', '1', false],
  ['So $14{,}916$.', '14916', true],
  ['It is 1/2.5', '0.5', false],
  ['It is (3,4)', '3.4', false],
  ['It is 142', '42', false],
  ['It is -42', '42', false],
  ['The capital is Paris.', 'paris', true],
  ['Not Paris but Lyon', 'Paris', false],
  ['FINAL: (B)', 'B', true],
  ['It is a crab', 'B', false],
  ['', '0', false],
])('%j gives the answer %j: %s', (text, answer, expected) => {
  expect(matchAnswer(text, answer) === 'same').toBe(expected);
});

/** Each known answer, with replies that give it and replies that do not. */
const CASES = [
  [
    '2/9',
    [tex`$\frac{2}{9}$`, '0.222', '4/18', tex`0.\overline{2}`, 'Fraction(2, 9)'],
    ['7/11', tex`\frac{9}{2}`, '0.2', '2', '9', '-2/9'],
  ],
  [
    '64',
    ['So:\n\\[\n\\boxed{64}\n\\]', '2^6', '2**6', '64.0', 'sixty-four', '**64**', 'x = 64'],
    ['640', '6.4', 'not 64', '64 or 65', 'more than 64', '64.4', '64 thousand'],
  ],
  [
    'B',
    ['B) Paris', '(b)', 'The answer is B.', 'Option B', tex`\boxed{\text{(B)}}`, '**B**. Paris'],
    ['A) Berlin', 'B or C', 'not B', '(B) or (C)'],
  ],
  ['yes', ['Yes, it is.', 'True', 'Answer: YES'], ['No, it is not.', 'Yesterday', 'yes or no']],
  [
    'knight',
    ['A knight.', 'He is a knight.', 'KNIGHT'],
    ['not a knight', 'He is not a knight.', 'knave', 'a knight or a knave', 'A is a knave and B is a knight'],
  ],
  ['New York', ['new york', 'The city is New York.'], ['York', 'New Jersey']],
  ['York', [], ['New York']],
  [tex`\frac{1}{12}`, ['1/12', '0.0833'], [tex`\frac{11}{2}`, '112']],
  [
    '70000',
    ['$70,000', '70 000', 'seventy thousand', '70 thousand dollars', '7e4', tex`\$70{,}000`],
    ['70', '7,000', '-$70,000', '70,001'],
  ],
  [
    '18446744073709551615',
    [tex`1.84 \times 10^{19}`, '1.84e+19', '2^64 - 1'],
    ['18446744073709551616', '1.85e19', '2^64', '2e19'],
  ],
  [
    '62.5',
    ['62.5 minutes (1 hour, 2 minutes and 30 seconds)', '125/2', '62 1/2', tex`62\frac{1}{2}`],
    ['62', '63', '62.54'],
  ],
  ['25%', ['0.25', '25 percent', '1/4', '25'], ['2.5%', '0.25%']],
  ['1.5 km', ['1500 m', '1.5 kilometres', '1.5'], ['1.5 m', '1.5 kg', '1.5 miles']],
  ['90°', [tex`90^\circ`, tex`\frac{\pi}{2}`, '90 degrees'], ['90 cm', '45°']],
  [tex`\sqrt{2}`, ['1.414', 'sqrt(2)', '√2', '2^(1/2)', tex`\frac{2}{\sqrt2}`], ['1.42', '2', '1']],
  ['0.3', ['0.30000000000000004', '3/10'], ['0.31', '1/3']],
  ['3+4i', ['4i + 3', '(3+4j)'], ['3-4i', '5', '3']],
  ['(x+1)^2', ['x^2 + 2x + 1', 'x**2 + 2*x + 1'], ['x^2 + 1', '(y+1)^2']],
  ['|x|', [tex`\sqrt{x^2}`], ['x']],
  [tex`\{1, 2, 3\}`, ['{3, 2, 1}', '1, 2 and 3'], ['{1, 2}', '{1, 2, 3, 4}', '3']],
  ['(1, 2)', ['x = 1, y = 2', tex`\left(1, 2\right)`], ['(2, 1)', '[1, 2]', 'x = 2, y = 1', '1.2']],
  ['[0, 1)', [tex`0 \le x < 1`, tex`x \in [0,1)`], ['[0, 1]', '(0, 1)', '0 < x < 1']],
  ['x < 1 or x > 2', [tex`(-\infty, 1) \cup (2, \infty)`], ['1 < x < 2', 'x > 2']],
  ['y = 2x + 1', ['2x - y + 1 = 0', '2x + 1'], ['y = 2x - 1', 'x = 2y + 1']],
  ['x = 2 or x = -2', [tex`x = \pm 2`, '-2, 2'], ['2', 'x = -2']],
  [tex`\begin{pmatrix}1&2\\3&4\end{pmatrix}`, ['[[1, 2], [3, 4]]'], ['[[1, 3], [2, 4]]', '1, 2, 3, 4']],
  ['3:30', ['3:30'], ['1:10', '30:3', '3', '30']],
  [
    '18',
    ['<think>\\boxed{17}</think>It comes to 18.', 'First \\boxed{17}.\nFINAL: 18', 'Answer:\n\n18'],
    ['It may be 18.\nFINAL: 17', '17 (not 18)', '18 - 1', '1.8', '', 'She has 18 less than he does.'],
  ],
];

test.each(CASES)('the known answer %j', (known, right, wrong) => {
  expect(right.filter((reply) => matchAnswer(reply, known) !== 'same')).toEqual([]);
  expect(wrong.filter((reply) => matchAnswer(reply, known) === 'same')).toEqual([]);
});

test('where it cannot tell, it says so', () => {
  expect(matchAnswer('They meet at noon on the bridge.', 'The two of them come together at midday.')).toBe('unknown');
  expect(matchAnswer(tex`\int_0^1 f(t)\,dt`, '1')).toBe('unknown');
});

test.each([
  ['a tower of powers', '9^{9^{9^{9}}}'],
  ['a huge factorial', '(10^{9})!'],
  ['deep brackets', `${'('.repeat(900)}1${')'.repeat(900)}`],
  ['unclosed brackets', '\\frac{['.repeat(280)],
  ['a megabyte', '1, '.repeat(350_000)],
])('%s is no pass, and does not hang the reader', (_, reply) => {
  expect(matchAnswer(reply, '2')).not.toBe('same');
});

test("Math-Verify's labelled values", (context) => {
  const rows = sharedRows(context, 'answers/math-verify.jsonl');
  const missed = rows.filter(({ reply, answer, right }) => (matchAnswer(reply, answer) === 'same') !== right);
  console.info(`${rows.length - missed.length} of ${rows.length} are as labelled.`);
  expect(missed.length / rows.length).toBeLessThanOrEqual(0.2);
  expect(missed.filter(({ right }) => !right).length).toBeLessThanOrEqual(1);
});
