import { COMPARE, type ComparedTask, type TaskOutcome } from '../../core/compare/comparison.js';
import type { Rating } from '../../core/compare/ratings.js';
import { type ComparisonSummary, summarizeComparison } from '../../core/compare/summary.js';
import { InputError } from '../../core/errors.js';
import type { BatchSpec } from '../../core/job/batch.js';
import type { BatchResult } from '../../core/job/export.js';
import { templateColumns } from '../../core/text/template.js';
import { BatchHandle } from '../batch/batch-handle.js';
import type { BatchRequest } from '../batch/start-batch.js';
import type { Session } from '../session.js';

export interface CompareRequest extends Omit<BatchRequest, 'strategy'> {
  strategies: string[];
}

export interface ComparisonOptions {
  /** Also estimate each win rate at equal length. Default: false. */
  lengthControlled?: boolean;
  /** People's ratings of the results, or the path of a table that holds them. */
  ratings?: string | readonly Rating[];
}

/** A comparison as `--json` prints it. */
export interface Comparison extends Omit<BatchResult, 'kind'>, ComparisonSummary {
  kind: 'comparison';
}

export function asBatch(request: CompareRequest): BatchRequest {
  const secret = templateColumns(request.template ?? '').find((column) => column === 'answer' || column === 'tests');
  if (secret) {
    throw new InputError(
      `The template would show {{${secret}}} to the models. Take it out, or rename the column if it scores nothing.`,
    );
  }
  return { ...request, strategy: COMPARE };
}

/** The tasks that every strategy has finished. */
export async function comparedTasks(session: Session, id: string): Promise<ComparedTask[]> {
  const { kind, strategy } = await session.require(id);
  if (kind !== 'batch' || strategy !== COMPARE) {
    throw new InputError(`${id} is no comparison. Start one with "autoreason compare".`);
  }
  const tasks: ComparedTask[] = [];
  for await (const { row, runId, output } of new BatchHandle(session, id).rows()) {
    if (output) tasks.push({ row, runId, task: session.store.spec(runId).task, ...(output as TaskOutcome) });
  }
  return tasks;
}

export async function comparisonOf(
  session: Session,
  id: string,
  tasks: ComparedTask[],
  { lengthControlled, ratings }: ComparisonOptions,
): Promise<Comparison> {
  const rated = typeof ratings === 'string' ? await (await import('./ratings.js')).readRatings(ratings) : ratings;
  return {
    ...(await new BatchHandle(session, id).current()),
    kind: 'comparison',
    ...summarizeComparison(tasks, session.store.spec<BatchSpec>(id).seed, { lengthControlled, ratings: rated }),
  };
}
