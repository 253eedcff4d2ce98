import { evaluate, exactly, raised, real, type Scalar, times, variablesOf } from './evaluate.js';
import { intervalsIn } from './formula.js';
import type { Tree } from './latex-parser.js';
import { areClose, compareNumbers } from './numbers.js';
import { rationalOf } from './rational.js';
import { allOf, type Interval, type Value, type Verdict, verdictOf } from './value.js';

type Collection = Extract<Value, { kind: 'collection' }>;
type Relation = Extract<Value, { kind: 'relation' }>;

/** Two expressions are compared by their values at these points. The negative one tells x from |x|. */
const SAMPLES = ['0.731', '1.377', '2.113', '3.59', '-0.467', '5.21'];
const FEWEST_SAMPLES = 3;

export function compareValues(given: Value, known: Value): Verdict {
  const isNamed = given.name !== undefined && known.name !== undefined;
  const [givenRelation, knownRelation] = [relationIn(given), relationIn(known)];
  if (given.kind === 'relation' || known.kind === 'relation' || (isNamed && given.name !== known.name))
    return givenRelation && knownRelation ? compareRelations(givenRelation, knownRelation) : 'different';
  if (given.kind === 'intervals' || known.kind === 'intervals')
    return compareIntervals(intervalsIn(given), intervalsIn(known));
  if (given.kind === 'collection' || known.kind === 'collection') return compareCollections(given, known);
  if (given.kind === 'number' && known.kind === 'number') return compareNumbers(given, known);
  if (given.kind === 'truth' && known.kind === 'truth') return verdictOf(given.isTrue === known.isTrue);
  if (given.kind === 'words' && known.kind === 'words') return verdictOf(given.words.join() === known.words.join());
  if (given.kind !== 'expression' || known.kind !== 'expression') return 'unknown';
  if (given.spelling && known.spelling) return verdictOf(given.spelling === known.spelling);
  return compareExpressions(given.tree, known.tree);
}

function relationIn(value: Value): Relation | undefined {
  if (value.equation) return { kind: 'relation', sign: '=', tree: value.equation };
  const relation = value.relation ?? value;
  return relation.kind === 'relation' ? relation : undefined;
}

function compareExpressions(a: Tree, b: Tree): Verdict {
  if (JSON.stringify(a) === JSON.stringify(b)) return 'same';
  const pairs = sampled(a, b);
  return pairs.length < FEWEST_SAMPLES ? 'unknown' : verdictOf(pairs.every((pair) => areClose(...pair)));
}

/** Two relations are the same if one is a multiple of the other, and for an inequality a positive one. */
function compareRelations(a: Relation, b: Relation): Verdict {
  if (a.sign !== b.sign) return 'different';
  if (JSON.stringify(a.tree) === JSON.stringify(b.tree)) return 'same';
  const [first, ...ratios] = sampled(a.tree, b.tree).map(([x, y]) => times(x, raised(y, real(-1))));
  if (!first || ratios.length < FEWEST_SAMPLES) return 'unknown';
  const isMultiple = Math.abs(first.re) > 1e-9 && ratios.every((ratio) => areClose(ratio, first));
  return verdictOf(isMultiple && (first.re > 0 || !a.sign.startsWith('<')));
}

/** The values of two trees at each point where both have one. */
function sampled(a: Tree, b: Tree): [Scalar, Scalar][] {
  const names = variablesOf(['Add', a, b]);
  const pairs = SAMPLES.map((_, point): [Scalar, Scalar] => {
    const variable = (name: string): Scalar => {
      const index = names.indexOf(name);
      const numeral = `${SAMPLES[(point + index) % SAMPLES.length]}${index * 37}`;
      return exactly(rationalOf(numeral)) ?? real(Number.NaN);
    };
    return [evaluate(a, variable), evaluate(b, variable)];
  });
  return pairs.filter((pair) => pair.every(({ re, im }) => Number.isFinite(re + im)));
}

function compareIntervals(a: Interval[] | null, b: Interval[] | null): Verdict {
  if (!a || !b || a.length !== b.length) return 'different';
  if ([...a, ...b].some(({ from, to }) => Number.isNaN(from.re) || Number.isNaN(to.re))) return 'unknown';
  const isSame = (one: Interval, other?: Interval): boolean =>
    one.hasFrom === other?.hasFrom &&
    one.hasTo === other.hasTo &&
    areClose(one.from, other.from) &&
    areClose(one.to, other.to);
  return verdictOf(a.every((part, index) => isSame(part, b[index])));
}

function compareCollections(given: Value, known: Value): Verdict {
  const [a, b] = [given, known].map(asCollection) as [Collection, Collection];
  if (a.items.length !== b.items.length)
    return a.items.length * b.items.length > 0 && isOpaque(given, known) ? 'unknown' : 'different';
  const forms = [a.form, b.form];
  // (1, 2) and [1, 2] may be intervals, and a ratio is no list.
  if (a.items.length === 2 && forms.includes('tuple') && forms.includes('array') && intervalsIn(a)) return 'unknown';
  if (forms.includes('ratio') && a.form !== b.form) return 'different';
  const inOrder = allOf(a.items.map((item, index) => compareValues(item, b.items[index] ?? item)));
  return inOrder === 'same' || !isUnordered(a, b) ? inOrder : compareUnordered(a.items, b.items);
}

function asCollection(value: Value): Collection {
  return value.kind === 'collection' ? value : { kind: 'collection', form: 'list', items: [value] };
}

/** Such a value may stand for several. */
function isOpaque(...values: Value[]): boolean {
  return values.some(({ kind }) => kind === 'words' || kind === 'truth' || kind === 'expression');
}

/** Bare values stand for `x = 1, y = 2` only in that order. The roots `x₁ = 1, x₂ = 2` have none. */
function isUnordered(a: Collection, b: Collection): boolean {
  const [aNames, bNames] = [a, b].map(
    ({ items }) => new Set(items.flatMap(({ name }) => name?.replace(/_.*/, '') ?? [])).size,
  );
  const forms = [a.form, b.form];
  if (forms.includes('set') || [a, b].some(areRoots)) return !forms.includes('tuple') || forms.includes('set');
  if (aNames && bNames) return true;
  // Bare words, and yeses and noes, answer several questions in turn.
  const isInTurn = a.items.some(({ kind }) => kind === 'words' || kind === 'truth');
  return a.form === 'list' && b.form === 'list' && !isInTurn && Math.max(aNames ?? 0, bNames ?? 0) <= 1;
}

function areRoots({ form, items }: Collection): boolean {
  return form === 'list' && items.every(({ name }) => name !== undefined && name === items[0]?.name);
}

function compareUnordered(items: Value[], others: Value[]): Verdict {
  const left = [...others];
  for (const item of items) {
    const verdicts = left.map((other) => compareValues(item, other));
    if (!verdicts.includes('same')) return verdicts.includes('unknown') ? 'unknown' : 'different';
    left.splice(verdicts.indexOf('same'), 1);
  }
  return 'same';
}
