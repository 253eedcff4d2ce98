import { rewriters, single } from './baselines/baselines.js';
import { bestOfN } from './best-of-n/best-of-n.js';
import { code } from './code/code.js';
import { debug } from './debug/debug.js';
import { reason } from './reason/reason.js';
import { selfRefine } from './self-refine/self-refine.js';
import type { Strategy } from './strategy.js';
import { tournament } from './tournament/tournament.js';

/** A new strategy is a folder beside these, and a line here. */
export const BUILT_IN_STRATEGIES: readonly Strategy[] = [
  tournament,
  selfRefine,
  ...rewriters,
  single,
  bestOfN,
  code,
  reason,
  debug,
];

export const DEFAULT_STRATEGY = tournament.name;
/** The default for a task that has tests. */
export const DEFAULT_FOR_TESTS = code.name;
/** No strategy: the client asks the advisor for one. */
export const AUTO = 'auto';
