// A statement is a phrase, or a sentence that holds one: "She makes $18 a day", "Yes, it is", "count: 46 primes".
import { withIsoTimes } from './calendar.js';
import { mainClause } from './clauses.js';
import { compareValues } from './compare.js';
import { withDigits } from './number-words.js';
import { partsIn } from './parts.js';
import { plain, valuesOfPhrase, wordsOf } from './phrase.js';
import { type Unit, unitAskedIn } from './units.js';
import { anyOf, type Value } from './value.js';

export interface Statement {
  /** The ways in which its value can be read. None if it states no value that can be told from the rest. */
  values: Value[];
  /** It is a value alone, or a value with a label. */
  isClear: boolean;
  /** It says what the answer is not, or gives a choice of answers, or a bound. */
  isEvasive?: boolean;
  /** As it was written. */
  text?: string;
  /** The letter of a choice. */
  choice?: string;
  /** What follows a choice, a yes or a no. */
  detail?: Statement;
  /** Of several parts, the only one that is neither a figure of the task nor a True. */
  main?: Value;
  /** The unit that its task asks for, in which a bare number that it is compared with is taken to be. */
  askedUnit?: Unit;
}

/** A longer text is not read as one statement. */
const LONGEST_STATEMENT = 2000;

const MATH =
  /\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|(?<![\\\w])\$(?!\d[\d,.]*(?: \p{L}{2}|[,.]? *$))((?:\\\$|[^$])+?)\$(?!\d)/gsu;
const NUMBER =
  /(?<![\p{L}\d.^_{/\\√])(?:(?:negative|minus) |(?<![\w)])-)?(?:[$€£]-?)?(?:√|sqrt\()?(?:\d{4}-\d\d-\d\d|\d+(?:[,_]\d+)*(?:\.\d+)?|\.\d+)\)?(?:e[+-]?\d+| ?[×x*] ?10\^\{?-?\d+\}?|[/:^]\d+| : \d+)?(?![\d^/]|\p{L}(?![²³mg]))(?: ?[%°€£¢]|m[²³]|[ckm]m\b|kg\b)?/giu;
/** What leads up to the value that a sentence states. */
const LEAD =
  /(?:[:=≈]|->|→|\b(?:is|are|was|were|be|equals?|gives?|gets?|totals?))(?: (?:about|approximately|exactly|equal to))?[\s*]*$/i;
const SUBJECT = /^[\s*]*(?:is|are|was|divides|has|cannot|can|must)\b(?! (?:the|our) (?!wrong|incorrect))/i;
const EVASION =
  /\b(?:not|never|cannot|neither|than|at (?:least|most)|over|under|up to|between|either|or|maybe|perhaps)\b|n['’]t\b|[<>≠]/i;
const NEGATION = /\b(?:not|never|cannot|neither|either|or|maybe|perhaps)\b|n['’]t\b/i;
const TRUTH = /^(yes|no|true|false)(?=[,.:;!]| [-—(]|$)/i;
/** As in "Is it 18? False", where the figure is only what was asked about. */
const CLOSING_TRUTH = /(?<=\? )(?:yes|no|true|false)$|(?<=\d,? )false$/i;
const CHOICE = /^(?:(?:option|choice) )?(?:\(([a-z])\)|([a-z])[).:](?= |$)|(?<=(?:option|choice) )([a-z])\b)/i;

interface Mention {
  values: Value[];
  before: string;
  after: string;
}

/** A sentence may repeat the figures of its `task`, so those count only if it has no other. */
export function statementOf(written: string, task = ''): Statement {
  if (written.length > LONGEST_STATEMENT) return { values: [], isClear: false };
  return { ...read(written, task), text: written, askedUnit: unitAskedIn(task) };
}

function read(written: string, task: string): Statement {
  const text = withIsoTimes(written)
    .replace(/(?<=\d) ?[¼-¾⅐-⅞]/g, (part) => ` ${part.trim().normalize('NFKC').replace('⁄', '/')}`)
    .replace(/(?<=10)⁻?[⁰¹²³⁴-⁹]+/g, (power) => `^${power.normalize('NFKC').replace('−', '-')}`);
  const phrase = plain(text.replace(MATH, (_, ...groups) => ` ${groups.slice(0, 4).find(Boolean)} `));
  // "(c) 42" is a choice, and no product.
  const whole = /^\([a-z]\) \d/i.test(phrase) ? [] : valuesOfPhrase(withDigits(phrase));
  const truth = whole.some(isAllTruths) ? undefined : truthOf(phrase, task);
  if (truth) return truth;
  if (whole.length > 0) return { values: whole, isClear: true };
  const parts = partsOf(phrase, task);
  if (parts) return parts;
  const [chosen, ...letters] = CHOICE.exec(phrase) ?? [];
  const rest = chosen && statementOf(phrase.slice(chosen.length), task);
  if (
    rest &&
    !CHOICE.test(
      phrase
        .slice(chosen.length)
        .replace(/^\W*(?:or|and) /, '')
        .trim(),
    )
  ) {
    const choice = letters.find(Boolean)?.toLowerCase() ?? '';
    return { values: [wordsOf(choice), ...rest.values], isClear: true, choice, detail: rest };
  }
  const clause = mainClause(text);
  if (clause !== text) return statementOf(clause, task);
  // An aside puts the value in another way, or explains it.
  const main = text.replace(/ \([^()]*\p{L}{2}[^()]*\)|\s*\((?:about|≈|~)[^()]*\)/gu, '');
  if (main !== text && !NEGATION.test(text.slice(main.length > 0 ? text.indexOf(' (') : 0).replace(/\(not /, '')))
    return statementOf(main, task);
  return (
    emphasisOf(text, task) ??
    complementOf(text, task) ??
    principalOf(text, task) ?? {
      values: [wordsOf(phrase)],
      isClear: !/\s.*\s/.test(phrase),
      isEvasive: NEGATION.test(phrase),
    }
  );
}

function isAllTruths(value: Value): boolean {
  return value.kind === 'collection' && value.items.every(({ kind }) => kind === 'truth');
}

/** A yes or a no, with the figure that follows it. */
function truthOf(phrase: string, task: string): Statement | undefined {
  const opening = TRUTH.exec(phrase)?.[0];
  const word = opening ?? CLOSING_TRUTH.exec(phrase)?.[0];
  if (!word) return undefined;
  const rest = opening ? phrase.slice(word.length).replace(/^[,.:;!]? ?(?:[-—] )?/, '') : '';
  return { values: valuesOfPhrase(word), isClear: true, ...(/\d/.test(rest) && { detail: statementOf(rest, task) }) };
}

/** Several values, each under its label. */
function partsOf(phrase: string, task: string): Statement | undefined {
  const parts = partsIn(phrase);
  if (parts.length === 0) return undefined;
  const items = parts.map(
    ({ name, text }): Value => ({ ...(statementOf(text, task).values[0] ?? wordsOf(text)), name }),
  );
  const isSame = (a: Value, b: Value): boolean => compareValues({ ...a, name: undefined }, b) === 'same';
  const given = mentionsInTask(task).flatMap(({ values }) => values);
  const stated = items.filter((item) => !(item.kind === 'truth' && item.isTrue));
  const only = (some: Value[]): Value | undefined => some.find((one) => some.every((other) => isSame(other, one)));
  const main = only(stated) ?? only(stated.filter((item) => !given.some((figure) => isSame(item, figure))));
  return {
    values: [{ kind: 'collection', form: 'list', items }],
    isClear: true,
    main: main && { ...main, name: undefined },
  };
}

/** The words that a sentence ends by setting in bold. */
function emphasisOf(text: string, task: string): Statement | undefined {
  const [, before = '', words] = /^([^*]* )\*\*([^*]+)\*\*[.!]?$/.exec(text) ?? [];
  return words === undefined || EVASION.test(before) || /(?:minus|negative|-) $/i.test(before)
    ? undefined
    : statementOf(words, task);
}

/** The phrase that ends a sentence, after its last "is" or colon. */
function complementOf(text: string, task: string): Statement | undefined {
  const outside = text.replace(MATH, (formula) => '#'.repeat(formula.length));
  const leads = [
    ...outside.matchAll(
      /:\s(?<!\d : )|\b(?:is|are|was|were|be|equals)\s(?:called\s|named\s)?|(?<=\p{L}{3}) ?= ?|->|→/giu,
    ),
  ];
  const lead = leads.at(-1);
  if (!lead) return undefined;
  const complement = text.slice(lead.index + lead[0].length);
  const inner = statementOf(complement, task);
  const isWords = inner.values.every(({ kind }) => kind === 'words') && !/^[\d/-]+\.?$/.test(complement.trim());
  // "A is a knave and B is a knight" says more than its last word, and "97 is prime" states no value.
  if (!isWords && inner.isClear)
    return NEGATION.test(
      outside
        .slice(0, lead.index)
        .split(/,|\b(?:but|which|so)\b/)
        .at(-1) ?? '',
    )
      ? undefined
      : inner;
  if (!isWords || leads.filter(([word]) => !word.startsWith(':')).length > 1 || /\d/.test(text)) return undefined;
  const whole = wordsOf(plain(text));
  const subject = /^ ?the\b/i.test(complement) && lead[0] !== ': ' ? [wordsOf(text.slice(0, lead.index))] : [];
  const isEvasive = NEGATION.test(text);
  return { values: isEvasive ? [whole] : [whole, ...inner.values, ...subject], isClear: inner.isClear, isEvasive };
}

/** The value that a sentence is about, among the numbers and formulas that it mentions. */
function principalOf(text: string, task: string): Statement | undefined {
  const all = mentionsIn(withDigits(text));
  if (all.length === 0) return undefined;
  const mentions = all.filter(({ before, after }) => !SUBJECT.test(after) || LEAD.test(before));
  const notIn = (others: Mention[]): Mention[] => mentions.filter((one) => !isAmong(one, others));
  const isAmong = (one: Mention, others: Mention[]): boolean =>
    others.some(
      ({ values }) => anyOf(values.flatMap((value) => one.values.map((own) => compareValues(own, value)))) === 'same',
    );
  const only = (some: Mention[]): Mention | undefined =>
    some.every((one) => isAmong(one, some.slice(0, 1))) ? some.at(-1) : undefined;
  const principal =
    only(mentions.filter(({ before, after }) => before.endsWith('**') && /^[^*\d]*\*\*/.test(after))) ??
    mentions.findLast(({ before }) => LEAD.test(before)) ??
    only(mentions) ??
    only(notIn(mentionsInTask(task)));
  if (!principal) {
    const items = mentions.flatMap(({ values }) => values.slice(0, 1));
    const values: Value[] = items.length > 1 ? [{ kind: 'collection', form: 'array', items }] : [];
    return { values: [...values, wordsOf(plain(text))], isClear: false, isEvasive: EVASION.test(text) };
  }
  const clause = principal.before.split(/[,;:] |\b(?:but|which|so)\b/).at(-1) ?? '';
  const isEvasive =
    EVASION.test(clause.split(' ').slice(-5).join(' ')) ||
    /^(?: \p{L}+)?,? (?:or|to \d|less|fewer|more|squared|and a|is (?:not|wrong))|^ ?[-+*×/] ?[\d$]/u.test(
      principal.after,
    );
  return { values: isEvasive ? [] : principal.values, isClear: LEAD.test(principal.before), isEvasive };
}

function mentionsInTask(task: string): Mention[] {
  return mentionsIn(withDigits(task.slice(0, LONGEST_STATEMENT * 5)));
}

function mentionsIn(text: string): Mention[] {
  const formulas = [...text.matchAll(MATH)].map((found) => ({
    at: found.index,
    text: found[0],
    phrase: found.slice(1).find(Boolean) ?? '',
  }));
  const outside = text.replace(MATH, (formula) => '#'.repeat(formula.length)).replaceAll('−', '-');
  const numbers = [...outside.matchAll(NUMBER)].map((found) => {
    const number = found[0].includes('(') ? found[0] : found[0].replace(')', '');
    return { at: found.index, text: number, phrase: number };
  });
  return [...formulas, ...numbers]
    .sort((a, b) => a.at - b.at)
    .flatMap(({ at, text: written, phrase }) => {
      const after = text.slice(at + written.length);
      const unit =
        /^ ?(?:%|(?:(?:square|cubic|hundred|thousand|[mb]illion|per) )?[\p{L}/]{2,})/u.exec(after)?.[0] ?? '';
      const withUnit = valuesOfPhrase(plain(`${phrase} ${unit}`)).filter(({ kind }) => kind === 'number');
      const values = withUnit.length > 0 ? withUnit : valuesOfPhrase(plain(phrase));
      // A variable is no answer, and a formula that cannot be read may be one.
      return /^\s*[a-z]\s*$/i.test(phrase) ? [] : { values, before: text.slice(0, at), after };
    });
}
