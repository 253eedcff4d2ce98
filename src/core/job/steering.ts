import { z } from 'zod';
import { byteLength, kilobytes, MAX_GUIDANCE_BYTES } from '../limits.js';
import { type Budget, budgetSchema, priceSchema } from '../settings/budget.js';
import { modelsSchema, withModels } from '../settings/models.js';
import type { RunSpec } from '../settings/settings.js';
import { count, text } from '../settings/values.js';
import type { Extension, Resumption, Steering } from './contract.js';

export const STEERING_ARGUMENTS = {
  pause: z.unknown(),
  resume: z
    .strictObject({ models: modelsSchema, prices: z.record(z.string(), priceSchema) })
    .partial()
    .optional(),
  stop: z.enum(['stopped', 'budget']).optional(),
  guide: text.refine(
    (guidance) => byteLength(guidance) <= MAX_GUIDANCE_BYTES,
    `it is past the limit of ${kilobytes(MAX_GUIDANCE_BYTES)}. Shorten it.`,
  ),
  extend: z.strictObject({ passes: count(1, 1000), maxPasses: count(1, 1000), budget: budgetSchema }).partial(),
} satisfies Record<keyof Steering, z.ZodType>;

type Steerable = Omit<RunSpec, 'task'>;

export function resumedSpec<Spec extends Steerable>(spec: Spec, { models = {}, prices }: Resumption): Spec {
  return { ...withModels(spec, models), prices: { ...spec.prices, ...prices } };
}

/** Added passes count from `from`: the cap of a run that is under way, or the passes of one that has finished. */
export function extendedSpec<Spec extends Steerable>(spec: Spec, extension: Extension, from: number): Spec {
  const { passes, maxPasses = spec.maxPasses, budget } = extension;
  return { ...spec, ...budget, maxPasses: passes === undefined ? maxPasses : from + passes };
}

/** Whether `change` sets a cap on calls, tokens or cost where there was none, or a lower one. */
export function lowersCaps(budget: Budget, change: Budget): boolean {
  return (['maxCalls', 'maxTotalTokens', 'maxCost'] as const).some(
    (cap) => (change[cap] ?? Infinity) < (budget[cap] ?? Infinity),
  );
}

/** A change of settings in words, for the record. */
export function describeChange(change: object): string | undefined {
  const parts = Object.entries(change).filter(([, value]) => value !== undefined);
  return parts.map(([key, value]) => `${key} = ${[value].flat().join(', ')}`).join('; ') || undefined;
}

export function describeExtension({ budget, ...passes }: Extension): string | undefined {
  return describeChange({ ...passes, ...budget });
}
