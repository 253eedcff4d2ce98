import type { CheckFailure } from './schema.js';
import { prose } from './tokens.js';

/** A figure as it was written, and the values that it can stand for. */
type Figure = { written: string; values: string[] };

const LIST_NUMBERING =
  /^[ \t>#*_-]{0,12}(?:\(?\d{1,2}[.)](?=[\s*])|\d{1,2}、|(?:step|section|part|phase) \d{1,2}\b)|^#+ \d{1,2}(?:\.\d{1,2})+\.? |\[\^\d+\]/gim;
const GROUPED = /[1-9]\d{0,2}(?:[\u00a0\u202f'’]\d{3})+(?:[.,]\d+)?(?!\d)/.source;
const SCALE = /(?:k|m|bn|b| ?(?:thousand|million|billion|trillion))\b|[万亿億]/.source;
const FIGURE = new RegExp(`(${GROUPED}|\\d+(?:[.,]\\d+)*|(?<![\\w.])\\.\\d+)(${SCALE})?`, 'gi');
const POWERS: Record<string, number> = {
  ...{ k: 3, thousand: 3, 万: 4, m: 6, million: 6, 亿: 8, 億: 8 },
  ...{ b: 9, bn: 9, billion: 9, trillion: 12 },
};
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
  // The minutes of "14:00" add nothing to the hour.
  const cleaned = prose(halfWidth)
    .replace(LIST_NUMBERING, ' ')
    .replace(/(?<=\d):00\b/g, '');
  return [...cleaned.matchAll(FIGURE)].flatMap(([written, digits = '', scale = '']) => {
    const value = readNumber(digits);
    // Neither a version nor a list such as 1,2,3 is one number.
    if (value === undefined) return digits.split(',').map((part) => ({ written: part, values: [part] }));
    const scaled = shifted(value, POWERS[scale.trim().toLowerCase()] ?? 0);
    // "5m" may be metres or minutes.
    return [{ written, values: scale === 'm' ? [scaled, shifted(value, 0)] : [scaled] }];
  });
}

/** Digits with a decimal point and no grouping. A lone point is decimal; a comma before three digits groups. */
function readNumber(written: string): string | undefined {
  const digits = written.replace(/[^\d.,]/g, '');
  if (/^(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?$/.test(digits)) return digits.replaceAll(',', '');
  if (/^(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?$/.test(digits)) return digits.replaceAll('.', '').replace(',', '.');
  return undefined;
}

/** Times a power of ten, worked on the digits so that a long account number loses none. */
function shifted(value: string, power: number): string {
  const [whole = '', fraction = ''] = value.split('.');
  const decimals = fraction.slice(power).replace(/(?<!0)0+$/, '');
  return `${(whole + fraction.slice(0, power).padEnd(power, '0')).replace(/^0+/, '')}.${decimals}`;
}

function spelledValues(text: string): string[] {
  return [...text.toLowerCase().matchAll(SPELLED)].map(([, tens, suffix, unit]) => {
    const ones = Math.max(0, UNITS.indexOf(unit ?? suffix ?? ''));
    return shifted(String((tens ? 20 + 10 * TENS.indexOf(tens) : 0) + ones), 0);
  });
}
