import type { Evaluation } from '../../core/job/record.js';
import { settingOf } from '../../core/settings/settings.js';
import { bordaScores } from '../../core/tournament/borda.js';
import type { Context } from '../strategy.js';
import { ballotsOf, convenePanel } from './panel.js';

/** Has a fresh panel rank a run's result against its first draft, and warns if refinement made it worse. */
export async function evaluate(context: Context, first: string, result: string): Promise<Evaluation> {
  if (first === result) return { scores: { first: 0, result: 0 }, better: 'neither', judges: [] };
  const seats = settingOf(context.spec, 'evaluators');
  const candidates = [
    { name: 'first', text: first },
    { name: 'result', text: result },
  ];
  const judges = await convenePanel(context, candidates, { role: 'evaluator', seats });
  const scores = bordaScores(['first', 'result'], ballotsOf(judges));
  const better = scores.first === scores.result ? 'neither' : scores.first > scores.result ? 'first' : 'result';
  if (better === 'first') {
    context.warn({
      code: 'made-worse',
      message: `Refinement made it worse: ${scores.first - seats} of ${seats} fresh judges preferred the first draft. See it with "show --pass 0", and bound the task's scope or use --strategy single.`,
    });
  }
  return { scores, better, judges };
}
