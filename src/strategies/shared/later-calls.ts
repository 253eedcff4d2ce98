import type { Role } from '../../core/settings/models.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { withoutLabels } from '../../core/text/quoting.js';
import { isPhrase } from '../prompts.js';
import type { Context } from '../strategy.js';
import { brief } from './prompting.js';

/** For `followedBy`: these roles of the next pass, or none if the cap on passes leaves no next one. */
export function inNextPass({ pass, spec }: Context, roles: readonly Role[]): readonly Role[] {
  return pass < spec.maxPasses ? roles : [];
}

/** The text that all of a run's prompts open with. Empty if a replaced prompt puts something before the task. */
export function sharedOpening(spec: RunSpec): string {
  const templates = [spec, ...Object.values(spec.arms ?? spec.perStrategy ?? {})].flatMap(({ prompts = {} }) =>
    Object.entries(prompts).filter(([name]) => !isPhrase(name)),
  );
  if (!templates.every(([, template]) => /^\{\{\s*task\s*\}\}/.test(template))) return '';
  const opening = brief(spec);
  // Judges see the task with anything like a candidate's label changed.
  const forJudges = withoutLabels(opening);
  let length = opening === forJudges ? opening.length : 0;
  while (length < opening.length && opening[length] === forJudges[length]) length++;
  return opening.slice(0, length);
}
