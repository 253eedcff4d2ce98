import { InputError } from '../errors.js';
import { seededRandom } from '../random.js';
import { mean } from './mean.js';

const RESAMPLES = 2000;

export type Interval = { mean: number; low: number; high: number };

/**
 * The mean of one value for each task, with its 95% percentile interval. With fewer than about 20 tasks the interval
 * is too narrow, so use `pairedVerdict` to test whether strategies differ.
 */
export function bootstrapInterval(values: readonly number[], seed: number | string): Interval {
  if (values.length === 0) throw new InputError('An interval needs at least one task. Add tasks.');
  const random = seededRandom('bootstrap', seed);
  const draw = (): number => values[Math.floor(random() * values.length)] as number;
  const means = Float64Array.from({ length: RESAMPLES }, () => mean(values.map(draw))).sort();
  const tail = RESAMPLES * 0.025;
  return { mean: mean(values), low: means[tail] as number, high: means[RESAMPLES - 1 - tail] as number };
}
