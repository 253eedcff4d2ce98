import { modelsOf, withModels } from './models.js';
import type { RunSpec, Settings } from './settings.js';

/** The settings of one arm of a comparison. */
export type Arm = NonNullable<Settings['arms']>[string];

/** Lays an arm's settings over a comparison's. The claim checker scores, so it stays the same for all arms. */
export function withArm(spec: RunSpec, arm: Arm | undefined): RunSpec {
  if (!arm) return spec;
  return {
    ...withModels(spec, arm),
    ...(spec.checks.claims && { checkerModel: modelsOf(spec, 'checker')[0] }),
    prompts: { ...spec.prompts, ...arm.prompts },
  };
}
