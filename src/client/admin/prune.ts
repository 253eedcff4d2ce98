import { InputError } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import { jobIdOf } from '../../core/job/ids.js';
import { assertKeepHistory, type KeepHistory } from '../../core/job/keep-history.js';
import { isFinished } from '../../core/job/record.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { latestExecution } from '../hosting/executions.js';
import type { Session } from '../session.js';
import { deleteExecution, type ExecutionId, untilDeleted } from './deletion.js';
import { HistoryTrimmer } from './history-trimmer.js';

export interface PruneOptions {
  ids?: string[];
  /** Only jobs that ended longer ago than this. */
  olderThanMs?: number;
  /** Only say which would go. */
  dryRun?: boolean;
  /** Keep the jobs. Only delete from Temporal those of their rows that this does not keep. */
  keepHistory?: KeepHistory;
}

export async function pruneJobs(
  session: Session,
  { ids = [], olderThanMs, dryRun, keepHistory }: PruneOptions,
): Promise<string[]> {
  const { jobs, connection, hosting } = session;
  assertKeepHistory(keepHistory);
  if (keepHistory === 'all')
    throw new InputError('With --keep-history all, prune would delete nothing. Give flagged or none.');
  if (ids.length === 0 && olderThanMs === undefined)
    throw new InputError('Say what to delete: give ids, or --older-than 30d.');
  const named: Header[] = [];
  for (const id of ids) {
    const header = await jobs.require(id);
    if (jobIdOf(id) !== id) throw new InputError(`${id} is a row. Prune its whole batch, ${jobIdOf(id)}.`);
    if (!isFinished(header.status))
      throw new InputError(`${id} has not finished. End it first with "autoreason stop ${id}".`);
    if (keepHistory && header.kind === 'run')
      throw new InputError(`${id} is a single run, and --keep-history is for a batch's rows. Leave one of them out.`);
    named.push(header);
  }
  const isOld = ({ updatedAt }: Header): boolean =>
    olderThanMs === undefined || Date.now() - Date.parse(updatedAt) >= olderThanMs;
  const chosen = (ids.length > 0 ? named : await jobs.list()).filter(
    (header) => isFinished(header.status) && isOld(header) && (!keepHistory || header.kind === 'batch'),
  );
  if (dryRun) return chosen.map(({ id }) => id);
  const pruned: string[] = [];
  const deleted: ExecutionId[][] = [];
  for (const header of chosen) {
    const executions = await (keepHistory
      ? new HistoryTrimmer(session, header.id, keepHistory).trim()
      : remove(session, header));
    if (!executions) continue;
    pruned.push(header.id);
    deleted.push(executions);
  }
  // A cluster's disk is not this machine's, and its deletions may take minutes.
  if (hosting.storesEveryRow && pruned.length > 0) await untilDeleted((await connection.open()).client, deleted.flat());
  return pruned;
}

/** Gives the executions that Temporal has been told to delete. Null if the job has been extended since its header was read. */
async function remove({ connection, store }: Session, header: Header): Promise<ExecutionId[] | null> {
  const { id, kind, sequence } = header;
  const { client } = await connection.open();
  const execution = await latestExecution(client, id);
  if (execution && (execution.isOpen || execution.header.sequence > sequence)) return null;
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const query = `WorkflowId = ${quoted(id)}${kind === 'batch' ? ` OR WorkflowId STARTS_WITH ${quoted(`${id}/`)}` : ''}`;
  // The list lags behind, so the latest execution is named as well.
  const executions = new Map(execution ? [[execution.description.runId, id]] : []);
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    if (jobIdOf(workflowId) === id) executions.set(runId, workflowId);
  }
  const all = [...executions].map(([runId, workflowId]) => ({ workflowId, runId }));
  await inParallel(all, (one) => deleteExecution(client, one));
  await store.prune(header);
  return all;
}
