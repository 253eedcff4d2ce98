import type { Warning } from '../../core/job/warnings.js';
import { withArm } from '../../core/settings/arms.js';
import { modelOf, modelsOf, namedModels } from '../../core/settings/models.js';
import type { RunSpec } from '../../core/settings/settings.js';
import type { Contender } from './contender.js';

/** Models tend to favour their own writing, which tilts a comparison only where the authors differ. */
export function panelBias(spec: RunSpec): Warning | null {
  const authors = new Set(Object.values(spec.arms ?? {}).map((arm) => modelOf(withArm(spec, arm), 'author')));
  const both = authors.size > 1 ? modelsOf(spec, 'evaluator').filter((model) => authors.has(model)) : [];
  if (both.length === 0) return null;
  return {
    code: 'panel-bias',
    message: `The panel has a model that also wrote an arm's results (${both.join(', ')}), and may favour its own writing. Name another with --evaluator-model.`,
  };
}

/** An arm that makes no call after its first draft may never have used what sets it apart. That depends on the task. */
export function unusedSettings({ arms = {}, draft, tests }: RunSpec, contenders: Contender[]): Warning | null {
  const drafting = draft === undefined ? (tests ? 'program' : 'draft') : undefined;
  const idle = contenders.filter(({ strategy: name, usage }) => {
    const { prompts = {}, ...arm } = arms[name] ?? {};
    const hasIdlePrompt = ['draft', 'program'].some((prompt) => prompt in prompts && prompt !== drafting);
    return usage.calls === 0 && (hasIdlePrompt || (!drafting && namedModels(arm).length > 0));
  });
  if (idle.length === 0) return null;
  const why = drafting
    ? `the first draft comes from the prompt "${drafting}"`
    : 'the task has a draft, which they return';
  return {
    code: 'arm-unused',
    message: `Some arms never used their own model or prompt (${idle.map(({ strategy }) => strategy).join(', ')}): ${why}. So their results say nothing of it.`,
  };
}
