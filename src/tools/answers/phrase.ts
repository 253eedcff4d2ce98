// A phrase is a value with nothing around it but its unit: "$1,250", "62.5 minutes", "2, 3 and 5", "(B)", "a knave".
import { unionOf, valueOfFormula } from './formula.js';
import { SCALES } from './number-words.js';
import { scaled, sizeOf } from './numbers.js';
import { unitIn } from './units.js';
import type { Value } from './value.js';

const TRUTHS: Record<string, boolean> = { yes: true, true: true, no: false, false: false };
/** After a number, these make it another number, a bound or a guess. */
const QUALIFIERS =
  /\b(?:or|not|less|fewer|more|greater|plus|minus|squared|cubed|factorial|half|halves|thirds?|quarters?|dozen|pi|below|above|and|is|are|was)\b/i;
const ABOUT = /^(?:about|approximately|approx\.?|roughly|exactly|around|≈|~|\\approx)\s*/i;
const CURRENCY = /^(-?)(\\?[$€£])\s*/;
const SUFFIX =
  /^(.*?[\d})π])(\s*(?:[%°¢€£$]|(?<=\s)\p{L})[\p{L}\s/°.'’-]*(?:\^?\{?[23²³]\}?)?|(?<=\d)(?:[ckm]m|kg|m[²³]|ml|mph)\W?\d?)$/su;
const TEXT_COMMAND = /\\(?:text(?:bf|rm|it|normal)?|mbox|mathrm)\s*\{([^{}]*)\}/g;
/** Of an entry in a program's dictionary. */
const KEY = /^['"]?([a-z]\w?)['"]?: /i;
/** A date, a score or a span of years, which is no sum. */
const JOINED_FIGURES = /^\d+(?:(?:-\d+)+|(?:\/\d+){2,})$/;
const OPENERS = '([{';
const CLOSERS = ')]}';

/** Without the marks of mathematics, of emphasis and of text within mathematics, and without a closing full stop. */
export function plain(text: string): string {
  return text
    .replace(/\\\\(?=[a-z]{3})/g, '\\')
    .replace(TEXT_COMMAND, ' $1 ')
    .replace(/\^\s*\{?\\circ\}?|\\degree/g, '°')
    .replace(/\\(?=[%$])|\\(?:left|right)(?![a-z])|(?<!\\)\\[()[\]]|`|(?<![\w)])\*\*|\*\*(?![\w(-])/g, '')
    .replace(/(?<!\\)\\(?:qquad|quad|[;: ])|~(?=\D)/g, ' ')
    .replace(/ ?\{, ?\}|,\\!\s*/g, ',')
    .replace(/[−–]/g, '-')
    .replace(/\b(?:Matrix|array)\((\[.*\])\)/s, '$1')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^[*_](.+)[*_]$/, '$1')
    .replace(/(?<!\.)[.。,;]$/, '')
    .trim();
}

/** The ways in which a plain phrase can be read. "1,22" is a number and a list. None if it is no phrase. */
export function valuesOfPhrase(phrase: string): Value[] {
  const truth = TRUTHS[phrase.toLowerCase().replace(/!$/, '')];
  if (typeof truth === 'boolean') return [{ kind: 'truth', isTrue: truth }];
  if (JOINED_FIGURES.test(phrase)) return [wordsOf(phrase)];
  // A choice, or a name such as H2O, which may be a formula as well.
  const letter = /^\(?([a-z])\)?$/i.exec(phrase)?.[1] ?? /^\p{Lu}\p{L}*\p{N}[\p{L}\p{N}]*$/u.exec(phrase)?.[0];
  const ungrouped = withoutGrouping(phrase);
  const decimal =
    /^\D*\d+,\d+\D*$/.test(ungrouped) && !/[([{]/.test(phrase) ? quantityOf(ungrouped.replace(',', '.')) : null;
  const whole = collectionOf(ungrouped) ?? quantityOf(ungrouped);
  const isSpelt = whole?.kind === 'expression' && /^\p{L}[\p{L}\d]+$/u.test(phrase);
  return [
    letter ? wordsOf(letter) : null,
    isSpelt ? { ...whole, spelling: phrase.toLowerCase() } : whole,
    decimal,
  ].filter((value) => value !== null);
}

/** Words are the same whatever their case, their punctuation and their opening article. */
export function wordsOf(text: string): Extract<Value, { kind: 'words' }> {
  const words =
    text
      .normalize('NFKD')
      .replace(/(?<=[a-z])[\u0300-\u036f]/gi, '')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+[+#]*/gu) ?? [];
  return { kind: 'words', words: words.length > 1 && /^(?:an?|the)$/.test(words[0] ?? '') ? words.slice(1) : words };
}

/** Within brackets a comma parts items, as in (1,234), unless other items are parted by a comma and a space. */
function withoutGrouping(phrase: string): string {
  const isAmbiguous = /^\\?[([{].*[)\]}]$/.test(phrase) && !phrase.includes(', ');
  const grouped = /(?<![\d.,])[1-9]\d{0,2}([,_ \u00a0\u202f'])\d{3}(?:\1\d{3})*(?!\d|,\d)/g;
  return isAmbiguous ? phrase : phrase.replace(grouped, (number) => number.replace(/\D/g, ''));
}

/** A formula, with its currency, its scale and its unit. */
function quantityOf(phrase: string): Value | null {
  const bare = phrase
    .replace(ABOUT, '')
    .replace(/^(?:negative|minus) /i, '-')
    .replace(/^(-?\d+) (\d+)\/(\d+)\b/, '$1\\frac{$2}{$3}');
  const [, sign = '', currency] = CURRENCY.exec(bare) ?? [];
  const amount = currency ? sign + bare.replace(CURRENCY, '') : bare;
  const [, formula = amount, suffix = ''] = SUFFIX.exec(amount) ?? [];
  const [first = '', ...others] = suffix.trim().split(' ');
  const scale = SCALES[first.toLowerCase()];
  const words = (scale ? others : [first, ...others]).join(' ');
  const unit = unitIn(currency ?? words);
  // A lone letter that is no unit is a variable.
  const isNoun = unit || (words.length > 2 && !QUALIFIERS.test(words)) || (scale && !words);
  const value = isNoun && !QUALIFIERS.test(words) ? valueOfFormula(formula) : null;
  if (value?.kind !== 'number') return currency ? null : valueOfFormula(amount);
  return { ...(scale ? scaled(value, sizeOf(String(scale))) : value), unit };
}

/** Items that are parted by commas, semicolons, "and" or "or". Each may have its own unit, or be a word. */
function collectionOf(phrase: string): Value | null {
  const [, opener, inner] = /^\\?([([{])(.*?)\\?[)\]}]$/s.exec(phrase) ?? [];
  const isEnclosed =
    inner !== undefined && isBalanced(inner) && phrase.endsWith(CLOSERS[OPENERS.indexOf(opener ?? '')] ?? '');
  const body = isEnclosed ? inner : phrase;
  const separator = [/^;\s*/, /^(?:,\s*(?:and |or )?| and |or(?=[ (]))/].find((one) => split(body, one).length > 1);
  if (!separator || phrase.includes('\\begin')) return null;
  const items = split(body, separator).map((item) => itemOf(item.trim().replace(KEY, '$1 = ')));
  if (!items.every((item) => item !== null)) return null;
  const form = !isEnclosed ? 'list' : opener === '(' ? 'tuple' : opener === '[' ? 'array' : 'set';
  const isUnion = form === 'list' && /\bor\b/.test(phrase) && items.every(({ kind }) => kind === 'intervals');
  return isUnion ? unionOf(items) : { kind: 'collection', form, items };
}

function itemOf(item: string): Value | null {
  const word = /^(['"]?)(\p{L}[\p{L}\p{M}'’-]+(?: \p{L}+)?|(?<=['"])[^'"]*)\1$/u.exec(item)?.[2];
  const value =
    word === undefined || /^(?:true|false|yes|no|pi|inf)$/i.test(word) ? valuesOfPhrase(item).at(-1) : undefined;
  return item === '' ? null : (value ?? (word === undefined ? null : wordsOf(word)));
}

/** Splits at each separator that stands outside all brackets. */
export function split(text: string, separator: RegExp): string[] {
  const parts = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const isWordStart = !/\p{L}/u.test(text[at - 1] ?? '') || !/\p{L}/u.test(text[at] ?? '');
    const found = depth === 0 && isWordStart && text[at - 1] !== '\\' ? separator.exec(text.slice(at, at + 10)) : null;
    if (found) {
      parts.push(text.slice(start, at));
      start = at + found[0].length;
      at = start - 1;
    } else depth += depthChange(text[at]);
  }
  return [...parts, text.slice(start)];
}

function isBalanced(text: string): boolean {
  let depth = 0;
  for (const character of text) {
    depth += depthChange(character);
    if (depth < 0) return false;
  }
  return depth === 0;
}

function depthChange(character = ' '): number {
  return Number(OPENERS.includes(character)) - Number(CLOSERS.includes(character));
}
