import { numbersIn, termsOf, type WrittenNumber } from './numbers.js';

/** The precision in a format such as `{x:.2f}`, `{x:.1%}` or `%.3e`, which would be read as a decimal. */
const FORMAT_PRECISION = /(?<![\w.])\.\d+(?:[efgs]\b(?![+-]\d)|%?\})/gi;

/** The numbers in an answer, a program or its output. */
export function figuresIn(text: string): WrittenNumber[] {
  return numbersIn(text.replace(FORMAT_PRECISION, ' '), 'technical');
}

/** A figure as a refusal quotes it. */
export function figureText({ numeral, percent, denominator }: WrittenNumber): string {
  return denominator ? `${numeral}/${denominator.numeral}` : `${numeral}${percent ? '%' : ''}`;
}

/** Whether a text holds a figure, however it is written: 70,000 is 70000.0, 0.33 is 0.3333 rounded, and 25% is 0.25. */
export function holdsFigure(text: string, { value, percent, denominator }: WrittenNumber): boolean {
  // "100,200" may be one number or a list of two, so both readings count.
  const held = figuresIn(text)
    .flatMap(termsOf)
    .flatMap((term) => [term.value, ...term.numeral.replaceAll('_', '').split(',')].map(comparable));
  const wanted = comparable(value);
  if (denominator) {
    const quotient = comparable(String(Number(wanted) / Number(denominator.value)));
    return held.includes(quotient) || (held.includes(wanted) && held.includes(comparable(denominator.value)));
  }
  const decimals = /\.(\d{1,20})$/.exec(value)?.[1]?.length;
  const values = percent ? held.flatMap((each) => [each, comparable(String(Number(each) * 100))]) : held;
  return values.some((each) => each === wanted || (decimals && comparable(Number(each).toFixed(decimals)) === wanted));
}

/** Rounds away floating-point error. A long whole number keeps its digits, since a double would lose some. */
function comparable(value: string): string {
  return /^-?\d{16,}$/.test(value) ? value : String(Number(Number(value).toPrecision(15)));
}
