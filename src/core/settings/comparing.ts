import { z } from 'zod';
import { name } from './values.js';

/** The settings of a comparison. */
export const comparingShape = {
  strategies: z.array(name).min(2).max(10).describe('The strategies that `compare` runs on each task.'),
};
