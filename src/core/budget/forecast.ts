import type { ServiceTier } from '../settings/table.js';
import type { Usage } from './usage.js';

export interface Forecast {
  strategy: string;
  /** If the run stops as early as it can. */
  least: Estimate;
  likely: Estimate;
  /** If it runs to its pass cap. Re-asks and repairs come on top; only a budget bounds those. */
  most: Estimate;
  /** The cost in each service tier, whichever the job asks for. A client's forecast has it. */
  costByTier?: Record<ServiceTier, Record<'least' | 'likely' | 'most', number | null>>;
  /** The calls of one run that must follow one another. A panel's calls are one wait. A comparison has none. */
  waits?: Record<'perPass' | 'likely' | 'most', number>;
  /** Milliseconds in each service tier: for the likely passes and usual waits, and for all passes and the longest waits. */
  timeByTier?: Record<ServiceTier, Record<'likely' | 'most', number>>;
}

export interface Estimate extends Usage {
  passes: number;
}
