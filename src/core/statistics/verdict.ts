import { InputError } from '../errors.js';
import { seededRandom } from '../random.js';
import { mcnemar } from './mcnemar.js';
import { mean, sum } from './mean.js';

const ALPHA = 0.05;
const EXACT_UP_TO = 14;
const MAX_DRAWS = 20_000;
/** Sampling stops at this many extreme draws, when p is known well enough (Besag and Clifford's rule). */
const ENOUGH_HITS = 100;
const ROUNDING = 1e-9;

export type PairResult = {
  ahead: string;
  behind: string;
  /** The mean difference in score per task. */
  difference: number;
  p: number;
  /** The p-value after Holm's correction for the number of pairs. */
  adjustedP: number;
  clear: boolean;
};

export type Verdict = {
  /** The strategy that clearly beats every other, if there is one. */
  best: string | null;
  summary: string;
  pairs: PairResult[];
};

/**
 * `scores` holds each strategy's score on each task, in one order of tasks; higher is better, and pass/fail is 1 or 0.
 * Each pair gets a sign-flip permutation test, which holds at any sample size and is exact McNemar for pass/fail.
 */
export function pairedVerdict(scores: Record<string, readonly number[]>, seed: number | string): Verdict {
  const ranked = Object.entries(scores).sort(([, a], [, b]) => mean(b) - mean(a));
  const tasks = ranked[0]?.[1].length ?? 0;
  if (ranked.length < 2 || tasks === 0 || ranked.some(([, s]) => s.length !== tasks || !s.every(Number.isFinite))) {
    throw new InputError('A verdict needs two or more strategies. Give each one a score for every task.');
  }
  const tests = ranked.flatMap(([ahead, high], index) =>
    ranked.slice(index + 1).map(([behind, low]) => {
      const differences = high.map((score, task) => score - (low[task] as number));
      const p = signFlipP(differences, seededRandom('verdict', seed, ahead, behind));
      return { ahead, behind, difference: mean(differences), p };
    }),
  );
  const ascending = tests.map(({ p }) => p).sort((a, b) => a - b);
  const pairs = tests.map((test) => {
    const steps = ascending.filter((p) => p <= test.p).map((p, rank) => p * (tests.length - rank));
    const adjustedP = Math.min(1, Math.max(...steps));
    return { ...test, adjustedP, clear: adjustedP <= ALPHA };
  });
  const leader = ranked[0]?.[0] as string;
  const best = pairs.every(({ ahead, clear }) => clear || ahead !== leader) ? leader : null;
  return { best, summary: summarize(best, pairs, tasks), pairs };
}

function summarize(best: string | null, pairs: PairResult[], tasks: number): string {
  if (best !== null) return `${best} is best over ${tasks} tasks`;
  const clear = pairs.filter((pair) => pair.clear).map(({ ahead, behind }) => `${ahead} beats ${behind}`);
  if (clear.length > 0) return `${clear.join(', ')}; otherwise no clear difference`;
  // Even winning all of n tasks has p = 2 / 2^n.
  const needed = Math.ceil(Math.log2((2 * pairs.length) / ALPHA));
  return tasks < needed ? `no clear difference; it takes at least ${needed} tasks to show one` : 'no clear difference';
}

/** The chance of a total this far from zero if each difference were as likely to have the other sign. */
function signFlipP(allDifferences: number[], random: () => number): number {
  const differences = allDifferences.filter((difference) => Math.abs(difference) > ROUNDING);
  if (new Set(differences.map(Math.abs)).size <= 1) {
    const wins = differences.filter((difference) => difference > 0).length;
    return mcnemar(wins, differences.length - wins);
  }
  const observed = Math.abs(sum(differences)) - ROUNDING;
  if (differences.length <= EXACT_UP_TO) {
    let totals = [0];
    for (const value of differences) totals = totals.map((t) => t + value).concat(totals.map((t) => t - value));
    return totals.filter((total) => Math.abs(total) >= observed).length / totals.length;
  }
  let hits = 0;
  for (let draws = 1; draws <= MAX_DRAWS; draws++) {
    let total = 0;
    for (const value of differences) total += value * (2 * Math.floor(2 * random()) - 1);
    if (Math.abs(total) >= observed && ++hits === ENOUGH_HITS) return hits / draws;
  }
  return (hits + 1) / (MAX_DRAWS + 1);
}
