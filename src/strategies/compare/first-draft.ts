import type { Usage } from '../../core/budget/usage.js';
import type { Draft } from '../../core/job/record.js';
import { fallbacksOf, modelOf, reasoningEffortOf } from '../../core/settings/models.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { writeFirstProgram } from '../code/code.js';
import { isPhrase } from '../prompts.js';
import { checked, firstDraft } from '../shared/drafting.js';
import type { Context } from '../strategy.js';
import { type Side, sideSpec } from './spec.js';

export interface FirstDraft {
  draft: Draft;
  usage: Usage;
}

/** The draft that sides start from. For a task with tests it is a program, as yet untested. */
export async function writeFirstDraft(run: Context): Promise<Draft> {
  const context = { ...run, keep: () => {} };
  const { tests, draft } = run.spec;
  if (!tests || draft !== undefined) return firstDraft(context);
  return checked(context, await writeFirstProgram(context), 'first draft');
}

/** The first side that would ask for its first draft just as this one would. The two share that draft. */
export function drafterFor(spec: RunSpec, sides: readonly Side[], side: Side): Side {
  const isShared = !spec.arms || spec.draft !== undefined;
  const requestOf = (one: Side): string => {
    const own = sideSpec(spec, one);
    const prompts = Object.entries(spec.arms?.[one.name]?.prompts ?? {})
      .filter(([name]) => isPhrase(name) || name === (spec.tests ? 'program' : 'draft'))
      .sort();
    const model = [modelOf(own, 'author'), fallbacksOf(own), reasoningEffortOf(own, 'author')];
    return JSON.stringify([model, own.temperature, own.maxTokens, prompts, own.scope, own.examples?.draft]);
  };
  return sides.find((other) => isShared || requestOf(other) === requestOf(side)) ?? side;
}
