import type { RunRecord } from '../../core/job/export.js';
import { traceOf } from '../../core/job/trace.js';
import { settingOf } from '../../core/settings/settings.js';
import { checkedHopsOf } from '../../report/training.js';

/** How release 1.0 noted an answer that it took from a check. Its rule for quotations still holds. */
const FORMAT_1_SUPPORT = /^Hop \d+ supports the answer/;

/** Whether release 1.0 called a run verified whose answer the present rule does not verify. */
export async function isLooselyVerified(run: RunRecord): Promise<boolean> {
  const { passes, spec, stopReason } = run;
  if (stopReason !== 'verified' || passes.some(({ hop }) => hop)) return false;
  const notes = passes.flatMap(({ notes = [] }) => notes);
  const answer = traceOf(run, spec.task).final_solution;
  if (answer === null || !notes.some(({ title, text }) => title === 'Support' && FORMAT_1_SUPPORT.test(text)))
    return false;
  const { supportOf } = await import('../../tools/answers/support.js');
  const { status, isArgument } = supportOf(answer, checkedHopsOf(run), spec.task, settingOf(spec, 'verifier'));
  return status !== 'SUCCESS' || isArgument === true;
}
