import { z } from 'zod';
import { count, duration } from './values.js';

export const budgetSchema = z
  .strictObject({
    maxCalls: count(1).describe('Cap on model calls, re-asks included.'),
    maxTotalTokens: count(1).describe('Cap on input and output tokens together.'),
    maxCost: z.number().positive().describe('Cap on cost, in US dollars. Every model needs a known price.'),
    maxTime: duration.describe('Cap on wall-clock time, such as 20m or 8h. Time spent paused or parked counts.'),
  })
  .partial();

export type Budget = z.infer<typeof budgetSchema>;

const perMillion = z.number().nonnegative();
const rates = {
  input: perMillion.describe('US dollars for a million input tokens.'),
  output: perMillion.describe('US dollars for a million output tokens, reasoning tokens included.'),
  cachedInput: perMillion.optional().describe('US dollars for a million cached input tokens. Default: as `input`.'),
};

export const priceSchema = z.strictObject({
  ...rates,
  tiers: z
    .array(z.strictObject({ above: count(0), ...rates }))
    .optional()
    .describe('Other rates for calls with more than `above` input tokens, in rising order.'),
});

export type Price = z.infer<typeof priceSchema>;
