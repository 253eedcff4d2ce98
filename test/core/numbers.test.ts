import { expect, test } from 'vitest';
import { numbersIn, termsOf } from '../../src/core/text/numbers.js';

const values = (text, notation) =>
  numbersIn(text, notation).map((number) =>
    termsOf(number)
      .map(({ value }) => value)
      .join('/'),
  );

test.each([
  ['1,200.5 and −3', ['1200.5', '-3'], ['1200.5', '-3']],
  ['pages 3-5, f(x)-1', ['3', '5', '1'], ['3', '5', '1']],
  ['6.02E23 or .5', ['6.02e23', '.5'], ['6.02e23', '.5']],
  ['1/1,000 on 1/2/2024', ['1/1000', '1/2', '2024'], ['1/1000', '1/2', '2024']],
  ['\\frac{3}{4} of 70{,}000', ['3/4', '70000'], ['3/4', '70000']],
  ['1,2,3', ['1', '2', '3'], ['1', '2', '3']],
  ['3,4', ['3', '4'], ['3.4']],
  ['1.200,50', ['1.200', '50'], ['1200.50']],
  ['1’200,5', ['1', '200', '5'], ['1200.5']],
  ['1_000', ['1000'], ['1', '000']],
  ['Q3 and v1.2.3', [], ['3', '1.2.3']],
])('%j is %j in technical notation and %j in prose', (text, technical, prose) => {
  expect(values(text, 'technical')).toEqual(technical);
  expect(values(text, 'prose')).toEqual(prose);
});

test('reads a percent sign and a scale word, and applies neither', () => {
  expect(numbersIn('25%, 1.2 Million, 5kg', 'prose')).toMatchObject([
    { value: '25', percent: true, power: 0 },
    { value: '1.2', percent: false, scale: ' Million', power: 6 },
    { value: '5', scale: '', power: 0 },
  ]);
});
