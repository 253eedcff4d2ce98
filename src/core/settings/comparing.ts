import { z } from 'zod';
import { count, name, text } from './values.js';

const ownSettings = z
  .strictObject({ maxPasses: count(0, 1000), reasks: count(0, 10), prompts: z.record(z.string(), text) })
  .partial();

/** The settings of a comparison. */
export const comparingShape = {
  strategies: z.array(name).min(2).max(10).describe('The strategies that `compare` runs on each task.'),
  perStrategy: z
    .record(z.string(), ownSettings)
    .describe('For `compare`: settings that hold for one strategy alone, by its name. Prompts are text, not paths.'),
  sameTokens: count(1).describe('For `compare`: the most tokens that each strategy may use on one task.'),
  answer: text.describe('For `compare`: the right answer, by which code scores the results. No model sees it.'),
};
