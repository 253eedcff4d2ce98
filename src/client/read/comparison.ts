import type { ComparedTask, TaskOutcome } from '../../core/compare/comparison.js';
import type { Rating } from '../../core/compare/ratings.js';
import { type ComparisonSummary, summarizeComparison } from '../../core/compare/summary.js';
import { InputError } from '../../core/errors.js';
import type { BatchSpec } from '../../core/job/batch.js';
import type { BatchResult } from '../../core/job/export.js';
import { outputKindOf } from '../hosting/job-registry.js';
import type { Session } from '../session.js';
import { outputRows } from './batch-output.js';
import { batchResult } from './batch-record.js';

export interface ComparisonOptions {
  /** Also estimate each win rate at equal length. Default: false. */
  lengthControlled?: boolean;
  /** People's ratings of the results, or the path of a table that holds them. */
  ratings?: string | readonly Rating[];
  /** The encoding of that table, if it is not UTF-8. Default: guessed, with a warning to `log`. */
  encoding?: string;
}

/** A comparison as `--json` prints it. */
export interface Comparison extends Omit<BatchResult, 'kind'>, ComparisonSummary {
  kind: 'comparison';
}

/** The tasks that every strategy has finished. */
export async function comparedTasks(
  { jobs, store, setup }: Pick<Session, 'jobs' | 'store' | 'setup'>,
  id: string,
): Promise<ComparedTask[]> {
  const job = await jobs.require(id);
  if (job.kind !== 'batch' || (await outputKindOf(setup, store, job)) !== 'comparison') {
    throw new InputError(`${id} is no comparison. Start one with "autoreason compare".`);
  }
  const tasks: ComparedTask[] = [];
  for await (const { result } of outputRows(store, await jobs.syncedBatch(id))) {
    if (!result?.output) continue;
    const { row, runId, output } = result;
    tasks.push({ row, runId, task: store.spec(runId).task, ...(output as TaskOutcome) });
  }
  return tasks;
}

export async function comparisonOf(
  { jobs, store, setup }: Pick<Session, 'jobs' | 'store' | 'setup'>,
  id: string,
  tasks: ComparedTask[],
  { lengthControlled, ratings, encoding }: ComparisonOptions,
): Promise<Comparison> {
  const rated =
    typeof ratings === 'string'
      ? await (await import('./ratings.js')).readRatings(ratings, { encoding, warn: setup.log })
      : ratings;
  return {
    ...batchResult(store, await jobs.syncedBatch(id)),
    kind: 'comparison',
    ...summarizeComparison(tasks, store.spec<BatchSpec>(id).seed, { lengthControlled, ratings: rated }),
  };
}
