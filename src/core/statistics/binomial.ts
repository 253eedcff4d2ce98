/** The chance of `successes` or more in `trials`. Terms are kept as logarithms, because 0.5 ** 1100 underflows. */
export function binomialTail(successes: number, trials: number, chance: number): number {
  if (successes <= 0) return 1;
  let logTerm = trials * Math.log(chance);
  let tail = 0;
  for (let count = trials; count >= successes; count--) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((count / (trials - count + 1)) * ((1 - chance) / chance));
  }
  return Math.min(1, tail);
}
