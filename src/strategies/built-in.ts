import { rewriters, single } from './baselines/baselines.js';
import { bestOfN } from './best-of-n/best-of-n.js';
import { code } from './code/code.js';
import { debug } from './debug/debug.js';
import { reason } from './reason/reason.js';
import { selfRefine } from './self-refine/self-refine.js';
import type { Strategy } from './strategy.js';
import { tournament } from './tournament/tournament.js';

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
