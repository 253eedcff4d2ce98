import { numbersIn, termsOf } from '../text/numbers.js';
import type { CheckFailure } from './schema.js';
import { prose } from './tokens.js';

/** A figure as it was written, and the values that it can stand for. */
type Figure = { written: string; values: string[] };

const LIST_NUMBERING =
  /^[ \t>#*_-]{0,12}(?:\(?\d{1,2}[.)](?=[\s*])|\d{1,2}、|(?:step|section|part|phase) \d{1,2}\b)|^#+ \d{1,2}(?:\.\d{1,2})+\.? |\[\^\d+\]/gim;
const UNITS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const SPELLED = new RegExp(`\\b(?:(${TENS.join('|')})(?:-(\\w+))?|(${UNITS.join('|')}))\\b`, 'g');

export function newFigures(text: string, facts: string): CheckFailure[] {
  return figuresBeyond(text, facts).map((figure) => ({
    check: 'noNewFigures',
    message: `The figure ${figure} is not among the given facts. Remove it, or use a figure that was given.`,
    quote: figure,
  }));
}

/** The figures of `text` that `other` holds in no spelling: 1,200 is 1200 and 1.2k, and 3 is "three". */
export function figuresBeyond(text: string, other: string): string[] {
  const known = new Set([...figuresIn(other).flatMap(({ values }) => values), ...spelledValues(other)]);
  const unknown = figuresIn(text).filter(({ values }) => !values.some((value) => known.has(value)));
  return [...new Set(unknown.map(({ written }) => written))];
}

function figuresIn(text: string): Figure[] {
  const halfWidth = text.replace(/[０-９]/g, (digit) => digit.normalize('NFKC'));
  // "14:00" counts as 14, so its zeros are no figure of their own.
  const cleaned = prose(halfWidth)
    .replace(LIST_NUMBERING, ' ')
    .replace(/(?<=\d):00\b/g, '');
  // A minus sign may be a dash, and a slash may be that of a date, so each term counts alone and without its sign.
  return numbersIn(cleaned, 'prose')
    .flatMap(termsOf)
    .map(({ numeral, value, scale, power }) => ({
      written: numeral.replace(/^-/, '') + scale,
      // "5m" may be metres or minutes.
      values: (scale === 'm' ? [power, 0] : [power]).map((each) => magnitude(value, each)),
    }));
}

/** One spelling of a value times a power of ten. It is worked on the digits, so a long account number loses none. */
function magnitude(value: string, power: number): string {
  const unsigned = value.replace(/^-/, '');
  const [mantissa = '', exponent = 0] = unsigned.split('e');
  const [whole = '', decimals = '', ...versionParts] = mantissa.split('.');
  if (versionParts.length > 0) return unsigned;
  const digits = (whole + decimals).replace(/^0+/, '');
  const significant = digits.replace(/(?<!0)0+$/, '');
  const shift = BigInt(exponent) + BigInt(power + digits.length - significant.length - decimals.length);
  return significant ? `${significant}e${shift}` : '0';
}

function spelledValues(text: string): string[] {
  return [...text.toLowerCase().matchAll(SPELLED)].map(([, tens, suffix, unit]) => {
    const ones = Math.max(0, UNITS.indexOf(unit ?? suffix ?? ''));
    return magnitude(String((tens ? 20 + 10 * TENS.indexOf(tens) : 0) + ones), 0);
  });
}
