import { InputError } from '../errors.js';
import { mean, sum } from './mean.js';

/** Kendall's W: how far ballots (labels, best first) agree, from 0 to 1. Null with fewer than two ballots or candidates. */
export function kendallW(ballots: readonly (readonly string[])[]): number | null {
  const labels = [...new Set(ballots.flat())];
  if (ballots.some((ballot) => ballot.length !== labels.length || new Set(ballot).size !== labels.length)) {
    throw new InputError('The ballots rank different candidates. Give ballots that each rank every candidate once.');
  }
  if (ballots.length < 2 || labels.length < 2) return null;
  const totals = centred(labels.map((label) => sum(ballots.map((ballot) => ballot.indexOf(label)))));
  return (12 * dot(totals, totals)) / (ballots.length ** 2 * (labels.length ** 3 - labels.length));
}

/** Rank correlation from -1 to 1, with ties. Null where either side never varies. */
export function spearman(scores: readonly number[], ratings: readonly number[]): number | null {
  assertPaired(scores, ratings);
  const x = centred(ranks(scores));
  const y = centred(ranks(ratings));
  const spread = Math.sqrt(dot(x, x) * dot(y, y));
  return spread === 0 ? null : dot(x, y) / spread;
}

/** Of the pairs that people rated differently, the share that the scores order alike. A tie counts half, so chance is 0.5. */
export function pairwiseAgreement(scores: readonly number[], ratings: readonly number[]): number | null {
  assertPaired(scores, ratings);
  let pairs = 0;
  let agreed = 0;
  ratings.forEach((higher, i) => {
    ratings.forEach((lower, j) => {
      if (higher <= lower) return;
      pairs++;
      agreed += (Math.sign((scores[i] as number) - (scores[j] as number)) + 1) / 2;
    });
  });
  return pairs === 0 ? null : agreed / pairs;
}

function assertPaired(scores: readonly number[], ratings: readonly number[]): void {
  if (scores.length === ratings.length && [...scores, ...ratings].every(Number.isFinite)) return;
  throw new InputError('The scores and ratings do not pair up. Give one number of each for every text.');
}

/** Tied values share the mean of their ranks. */
function ranks(values: readonly number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

function centred(values: number[]): number[] {
  const centre = mean(values);
  return values.map((value) => value - centre);
}

function dot(a: number[], b: number[]): number {
  return sum(a.map((value, index) => value * (b[index] as number)));
}
