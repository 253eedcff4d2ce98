import type { Draft } from '../../core/job/record.js';
import { writeFirstProgram } from '../code/code.js';
import { checked, firstDraft } from '../shared/drafting.js';
import type { Context } from '../strategy.js';

/** The draft that every contender starts from. For a task with tests it is a program, as yet untested. */
export async function sharedDraft(run: Context): Promise<Draft> {
  const context = { ...run, keep: () => {} };
  const { tests, draft } = run.spec;
  if (!tests || draft !== undefined) return firstDraft(context);
  return checked(context, await writeFirstProgram(context), 'first draft');
}
