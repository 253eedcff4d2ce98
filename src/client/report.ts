import { COMPARE } from '../core/compare/comparison.js';
import { InputError } from '../core/errors.js';
import { rowRunId } from '../core/job/ids.js';
import type { RunHeader } from '../core/job/record.js';
import { batchReport } from '../report/batch.js';
import { comparisonReport } from '../report/comparison.js';
import type { ReviewRow } from '../report/review.js';
import { runReport } from '../report/run.js';
import type { BatchHandle } from './batch/batch-handle.js';
import { Manifest } from './batch/manifest.js';
import { type ComparisonOptions, comparedTasks, comparisonOf } from './compare/comparison.js';
import { type RunHandle, storedResult } from './run-handle.js';
import type { Session } from './session.js';

/** An undisturbed run has its first draft in this checkpoint. */
const FIRST_DRAFT_SEQUENCE = 2;

export async function reportOf(
  session: Session,
  job: RunHandle | BatchHandle,
  { ratings }: Pick<ComparisonOptions, 'ratings'>,
): Promise<string> {
  const isComparison = job.kind === 'batch' && (await job.header()).strategy === COMPARE;
  if (ratings !== undefined && !isComparison) {
    throw new InputError(`${job.id} is no comparison, so it has no ratings. Leave --ratings out.`);
  }
  if (job.kind === 'run') return runReport(await job.record());
  const batch = await job.record();
  if (!isComparison) return batchReport(batch, reviewRows(session, job.id));
  const tasks = await comparedTasks(session, job.id);
  const summary = await comparisonOf(session, job.id, tasks, { ratings, lengthControlled: true });
  return comparisonReport(batch, summary, tasks);
}

/** Each row's header, first draft and result. Its calls and its other passes stay on the disk. */
function* reviewRows(session: Session, id: string): Generator<ReviewRow> {
  for (const { key, row, id: rowId, changed } of new Manifest(session, id).identities()) {
    const runId = rowRunId(id, key);
    const stored = session.store.header(runId) as RunHeader | null;
    const header = stored && session.withLiveness(stored);
    const firstDraftBy = (sequence: number): string | null | undefined =>
      header && session.store.checkpoints({ ...header, sequence }).find(({ pass }) => pass?.pass === 0)?.text;
    yield {
      row,
      id: rowId,
      runId,
      header,
      first: firstDraftBy(FIRST_DRAFT_SEQUENCE) ?? firstDraftBy(header?.sequence ?? 0) ?? null,
      text: header && storedResult(session, header).text,
      isStale: changed,
    };
  }
}
