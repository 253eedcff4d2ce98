import type { z } from 'zod';
import { InputError } from '../errors.js';
import { schemaOf } from './setting.js';
import { MODEL_SETTINGS, ROLES } from './table.js';

export const modelsSchema = schemaOf(MODEL_SETTINGS);

export type Models = z.infer<typeof modelsSchema>;
export type Role = (typeof ROLES)[number];

/** The models that can play a role; empty if none is named. */
export function modelsOf(models: Models, role: Role): string[] {
  const standIn = role === 'checker' || role === 'evaluator' ? models.judgeModel : undefined;
  return [models[`${role}Model`] ?? standIn ?? models.model ?? []].flat();
}

/** With those of a comparison's arms. */
export function namedModels({ arms = {}, ...shared }: Models & { arms?: Record<string, Models> }): string[] {
  const namedIn = (models: Models): string[] => modelsSchema.keyof().options.flatMap((key) => models[key] ?? []);
  return [...new Set([shared, ...Object.values(arms)].flatMap(namedIn))];
}

/** Lays `change` over `base`. `model` means every role, so it also displaces the role models of `base`. */
export function withModels<T extends Models>(base: T, change: Models): T {
  const kept = { ...base };
  if (change.model) for (const role of ROLES) delete kept[`${role}Model`];
  return { ...kept, ...change };
}

/** The model in one seat of a role. Seats count from 0. */
export function modelOf(models: Models, role: Role, seat = 0): string {
  const panel = modelsOf(models, role);
  const model = panel[seat % panel.length];
  if (model === undefined) throw new InputError(`No model is named for the ${role}. Give --model NAME.`);
  return model;
}

export function reasoningEffortOf(
  { reasoningEffort }: { reasoningEffort?: string | Partial<Record<Role, string>> },
  role: Role,
): string | undefined {
  return typeof reasoningEffort === 'object' ? reasoningEffort[role] : reasoningEffort;
}

export function fallbacksOf({ fallbackModel = [] }: Models): string[] {
  return [fallbackModel].flat();
}
