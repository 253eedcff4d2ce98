import { z } from 'zod';
import { schemaOf } from './setting.js';
import { BUDGET_SETTINGS } from './table.js';
import { count } from './values.js';

export const budgetSchema = schemaOf(BUDGET_SETTINGS);

export type Budget = z.infer<typeof budgetSchema>;

const perMillion = z.number().nonnegative();
const rates = {
  input: perMillion.describe('US dollars for a million input tokens.'),
  output: perMillion.describe('US dollars for a million output tokens, reasoning tokens included.'),
  cachedInput: perMillion.optional().describe('US dollars for a million cached input tokens. Default: as `input`.'),
  cacheWrite: perMillion
    .optional()
    .describe('US dollars for a million input tokens written to the cache. Default: as `input`.'),
};

const tierPriceSchema = z.strictObject({
  ...rates,
  request: z.number().nonnegative().optional().describe('US dollars for each request, on top of its tokens.'),
  tiers: z
    .array(z.strictObject({ above: count(0), ...rates }))
    .optional()
    .describe('Other rates for calls with more than `above` input tokens, in rising order.'),
});

export const priceSchema = tierPriceSchema.extend({
  flex: tierPriceSchema.partial().optional().describe('The prices of the flex tier. Default: half of each.'),
  batch: tierPriceSchema.partial().optional().describe('The prices of the batch tier. Default: half of each.'),
});

export type Price = z.infer<typeof priceSchema>;
