import { fieldError, InputError } from '../../core/errors.js';
import type { Arm } from '../../core/settings/arms.js';
import { modelsOf, withModels } from '../../core/settings/models.js';
import { mergeSettings, type RunRequest, type RunSpec } from '../../core/settings/settings.js';
import { DEFAULT_STRATEGY } from '../built-in.js';
import { withReplacements } from '../prompts.js';

/**
 * Freezes each arm as its own run would be frozen. It keeps only the models that it names, so that `resume --model`
 * reaches the arms that name none.
 */
export function frozenArms(
  request: RunRequest,
  spec: RunSpec,
  resolve: (request: RunRequest) => RunSpec,
): Pick<RunSpec, 'arms' | 'evaluatorModel' | 'checkerModel'> {
  const arms = Object.entries(request.arms ?? {});
  const scorers = scorersFor(request);
  const freeze = (arm: Arm): Arm => {
    const shared = { ...request, ...scorers, ...(arm.longForm && { maxTokens: undefined }) };
    const own = resolve({ ...mergeSettings<Partial<RunRequest>>(shared, arm), ...strategyOf(arm) } as RunRequest);
    // A prompt that the arm's strategy lacks is refused: the arm would differ in name alone.
    const prompts = withReplacements(own.strategy, { ...spec.prompts, ...own.prompts }, arm.prompts ?? {}, []);
    const { strategy, maxPasses, reasks, judges, maxTokens } = own;
    return {
      ...arm,
      ...{ strategy, maxPasses, reasks, judges, maxTokens },
      prompts: Object.fromEntries(Object.entries(prompts).filter(([name, text]) => text !== spec.prompts[name])),
    };
  };
  return { ...scorers, arms: Object.fromEntries(arms.map(([name, arm]) => [name, forArm(name, () => freeze(arm))])) };
}

export function strategyOf({ strategy = DEFAULT_STRATEGY }: Arm): { strategy: string } {
  return { strategy };
}

/** Where only the arms name models, each of them gets seats on the panel, so that no arm is judged by its own alone. */
function scorersFor(request: RunRequest): Pick<RunSpec, 'evaluatorModel' | 'checkerModel'> {
  const panel = Object.values(request.arms ?? {}).flatMap((arm) => {
    const own = withModels(request, arm);
    return modelsOf(own, modelsOf(own, 'judge').length > 0 ? 'judge' : 'author');
  });
  const lacks = (role: 'evaluator' | 'checker'): boolean => panel.length > 0 && modelsOf(request, role).length === 0;
  return {
    ...(lacks('evaluator') && { evaluatorModel: [...new Set(panel)] }),
    ...(lacks('checker') && request.checks?.claims && { checkerModel: panel[0] }),
  };
}

/** Names the arm in a refusal of its settings. */
export function forArm<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw fieldError(['arms', name], `The arm "${name}": ${error.message}`, error.code);
  }
}
