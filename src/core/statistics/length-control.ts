import { mean, sum } from './mean.js';

/** `win` is 1, 0, or the share of judges in between. */
export type Match = { win: number; words: number; otherWords: number };

/** A small ridge penalty, which keeps the fit finite when length explains every result. */
const RIDGE = 0.05;
const NEWTON_STEPS = 50;

/**
 * The win rate to expect at equal length, from a logistic regression of wins on the log ratio of lengths.
 * Null where one side is longer in every match, because length and quality cannot then be told apart.
 */
export function lengthControlledWinRate(matches: readonly Match[]): number | null {
  const gaps = matches.map(({ words, otherWords }) => Math.log((words + 1) / (otherWords + 1)));
  if (gaps.every((gap) => gap > 0) || gaps.every((gap) => gap < 0)) return null;
  const scale = Math.sqrt(mean(gaps.map((gap) => gap ** 2)));
  if (scale === 0) return mean(matches.map(({ win }) => win));

  // tanh keeps one very long text from dominating the fit.
  const points = matches.map(({ win }, index) => ({ win, x: Math.tanh((gaps[index] as number) / scale) }));
  let quality = 0;
  let slope = 0;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const fitted = points.map(({ win, x }) => ({ win, x, p: logistic(quality + slope * x) }));
    const error = (power: number): number => sum(fitted.map(({ win, x, p }) => (win - p) * x ** power));
    const weight = (power: number): number => sum(fitted.map(({ x, p }) => p * (1 - p) * x ** power));
    const [byQuality, bySlope] = [error(0) - RIDGE * quality, error(1) - RIDGE * slope];
    const [a, b, d] = [weight(0) + RIDGE, weight(1), weight(2) + RIDGE];
    quality += (d * byQuality - b * bySlope) / (a * d - b * b);
    slope += (a * bySlope - b * byQuality) / (a * d - b * b);
  }
  return logistic(quality);
}

function logistic(value: number): number {
  return 1 / (1 + Math.exp(-value));
}
