import { InputError } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import type { RunStore } from '../../store/store.js';
import { isNotFound } from '../../temporal/not-found.js';
import type { LazyConnection } from '../hosting/connection.js';
import { latestExecution } from '../hosting/executions.js';
import type { Session } from '../session.js';

export interface PruneOptions {
  ids?: string[];
  /** Only jobs that ended longer ago than this. */
  olderThanMs?: number;
  /** Only say which would go. */
  dryRun?: boolean;
}

export async function pruneJobs(
  { jobs, connection, store }: Pick<Session, 'jobs' | 'connection' | 'store'>,
  { ids = [], olderThanMs, dryRun }: PruneOptions,
): Promise<string[]> {
  if (ids.length === 0 && olderThanMs === undefined)
    throw new InputError('Say what to delete: give ids, or --older-than 30d.');
  const named: Header[] = [];
  for (const id of ids) {
    const header = await jobs.require(id);
    if (jobIdOf(id) !== id) throw new InputError(`${id} is a row. Prune its whole batch, ${jobIdOf(id)}.`);
    if (!isFinished(header.status))
      throw new InputError(`${id} has not finished. End it first with "autoreason stop ${id}".`);
    named.push(header);
  }
  const isOld = ({ updatedAt }: Header): boolean =>
    olderThanMs === undefined || Date.now() - Date.parse(updatedAt) >= olderThanMs;
  const chosen = (ids.length > 0 ? named : await jobs.list()).filter(
    (header) => isFinished(header.status) && isOld(header),
  );
  if (dryRun) return chosen.map(({ id }) => id);
  const pruned: string[] = [];
  for (const header of chosen) if (await remove(connection, store, header)) pruned.push(header.id);
  return pruned;
}

/** False if the job has been extended since its header was read. */
async function remove(connection: LazyConnection, store: RunStore, header: Header): Promise<boolean> {
  const { id, kind, sequence } = header;
  const { client, namespace } = await connection.open();
  const execution = await latestExecution(client, id);
  if (execution && (execution.isOpen || execution.header.sequence > sequence)) return false;
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const query = `WorkflowId = ${quoted(id)}${kind === 'batch' ? ` OR WorkflowId STARTS_WITH ${quoted(`${id}/`)}` : ''}`;
  // The list lags behind, so the latest execution is named as well.
  const executions = new Map(execution ? [[execution.description.runId, id]] : []);
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    if (jobIdOf(workflowId) === id) executions.set(runId, workflowId);
  }
  for (const [runId, workflowId] of executions) {
    await client.workflowService
      .deleteWorkflowExecution({ namespace, workflowExecution: { workflowId, runId } })
      .catch((error) => {
        if (!isNotFound(error)) throw error;
      });
  }
  await store.prune(header);
  return true;
}
