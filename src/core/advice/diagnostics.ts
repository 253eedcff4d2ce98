import type { Warning } from '../job/warnings.js';
import { hash } from '../random.js';
import { binomialTail } from '../statistics/binomial.js';
import { sum } from '../statistics/mean.js';

const DRIFT = { fromPass: 10, incumbentShare: 0.15 };
const LOOK_ALIKE_OVERLAP = 0.9;
/** The significance level. It is strict, because the test is repeated after every pass. */
const POSITION_BIAS_P = 0.005;
const LENGTH_RATIO = 1.5;

/** `winners` holds the winner of each pass so far: A, B or AB. */
export function drift(winners: readonly string[]): Warning | null {
  const wins = (name: string): number => winners.filter((winner) => winner === name).length;
  if (winners.length < DRIFT.fromPass || wins('A') / winners.length >= DRIFT.incumbentShare) return null;
  return {
    code: 'drift',
    message:
      `The incumbent won ${wins('A')} of ${winners.length} passes and the synthesis ${wins('AB')}, so the run may ` +
      'never settle. Fix the facts, deliverable, structure or change items of the task, or stop and keep this draft.',
  };
}

/** Warns when every candidate of a pass shares nine tenths of its wording with every other. */
export function lookAlike(texts: readonly string[]): Warning | null {
  if (texts.length < 2) return null;
  // It runs in every pass, so long texts are compared by a sample of their phrases, chosen by content.
  const oneIn = texts.every((text) => text.length > 4000) ? 5 : 1;
  const sets = texts.map((text) => phrasesOf(text, oneIn));
  const alike = sets.every((a, index) => sets.slice(index + 1).every((b) => overlap(a, b) >= LOOK_ALIKE_OVERLAP));
  if (!alike) return null;
  return {
    code: 'look-alike',
    message:
      'The candidates are nearly the same text, so the judges have little to choose. ' +
      'Unless the draft is finished, use a stronger author model or a higher temperature.',
  };
}

/**
 * `firstPlaces[i]` counts the ballots that ranked first the candidate shown in position i. Orders are shuffled,
 * so fair judges favour no position. Count only ballots with the same number of candidates.
 */
export function positionBias(firstPlaces: readonly number[]): Warning | null {
  const positions = firstPlaces.length;
  if (positions < 2) return null;
  const ballots = sum(firstPlaces);
  const most = Math.max(...firstPlaces);
  if (binomialTail(most, ballots, 1 / positions) * positions >= POSITION_BIAS_P) return null;
  return {
    code: 'position-bias',
    message:
      `${most} of ${ballots} ballots chose the candidate in position ${firstPlaces.indexOf(most) + 1}, ` +
      'though the order was shuffled. Give --judge-model a stronger model.',
  };
}

/** Equal for texts that differ in white space alone. */
export function fingerprint(text: string): number {
  return hash(text.replace(/\s+/g, ''));
}

/** `fingerprints` holds the draft after each pass. An unchanged draft is not an oscillation. */
export function oscillation(fingerprints: readonly number[]): Warning | null {
  const latest = fingerprints.at(-1);
  if (latest === undefined || latest === fingerprints.at(-2)) return null;
  if (!fingerprints.slice(0, -1).includes(latest)) return null;
  return {
    code: 'oscillation',
    message:
      'An earlier draft has returned, so the revisions undo each other. ' +
      'Look for demands that conflict, and say in the task which one matters more.',
  };
}

/** `wordCounts` starts with the first draft. One large edit is no trend: the length must move that way twice. */
export function lengthTrend(wordCounts: readonly number[]): Warning | null {
  const first = wordCounts[0] ?? 0;
  const last = wordCounts.at(-1) ?? 0;
  const direction = Math.sign(last - first);
  const moves = wordCounts.filter((words, index) => Math.sign(words - (wordCounts[index - 1] ?? words)) === direction);
  if (direction === 0 || moves.length < 2 || Math.max(first, last) < LENGTH_RATIO * Math.min(first, last)) return null;
  const change = `from ${first} to ${last} words`;
  return direction > 0
    ? { code: 'length-growing', message: `The text has grown ${change}. Set --max-words, and fix its structure.` }
    : { code: 'length-shrinking', message: `The text has shrunk ${change}. Add a minWords or preserve check.` };
}

/**
 * Feedback that finds nothing is suspect on a first draft, or on a draft that fails a check.
 * `round` counts from 1; `issues` counts the critic's own.
 */
export function rubberStamp(feedback: { round: number; issues: number; failedChecks: number }): Warning | null {
  const { round, issues, failedChecks } = feedback;
  if (issues > 0 || (round > 1 && failedChecks === 0)) return null;
  const draft = failedChecks > 0 ? 'a draft that fails its checks' : 'the first draft';
  return {
    code: 'rubber-stamp',
    message:
      `The critic found nothing wrong with ${draft}, and may approve anything. ` +
      'Add checks that code can run, sharpen the rubric, or give --critic-model a stronger model.',
  };
}

/** Case, punctuation and white space do not count, and an ellipsis may stand for words left out. */
export function inventedQuotes(draft: string, quotes: readonly string[]): Warning | null {
  const text = bare(draft);
  const invented = quotes.filter(
    (quote) => !/^\W*(n\/a|none)\W*$/i.test(quote) && quote.split(/\.{3}|…/).some((part) => !text.includes(bare(part))),
  );
  if (invented[0] === undefined) return null;
  return {
    code: 'invented-quotes',
    message:
      `The critic quoted text that is not in the draft (${invented.length} of ${quotes.length} quotes), such as ` +
      `${JSON.stringify(invented[0].slice(0, 80))}. Give --critic-model a stronger model.`,
  };
}

function bare(text: string): string {
  return text.toLowerCase().replace(/[\s!-/:-@[-`{-~«»\u2010-\u2027\u3001-\u3003\u300c-\u300f\uff0c]+/g, '');
}

/** Runs of three words, where a Chinese or Japanese character is a word. */
function phrasesOf(text: string, oneIn: number): Set<string> {
  const words = text.toLowerCase().match(/[\u3040-\u9fff]|[^\s\u3040-\u9fff]+/g) ?? [];
  const phrases = new Set<string>();
  words.forEach((word, index) => {
    if ((word.charCodeAt(0) + word.length) % oneIn === 0)
      phrases.add(`${word} ${words[index + 1]} ${words[index + 2]}`);
  });
  return phrases;
}

function overlap(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const phrase of a) if (b.has(phrase)) shared++;
  return shared / Math.max(a.size, b.size, 1);
}
