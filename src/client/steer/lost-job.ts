import { SetupError } from '../../core/errors.js';
import type { BatchCheckpoint, Header, RowKey } from '../../core/job/batch.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import { acquireLock } from '../../files/lock.js';
import { closeRun, closingCheckpoint, type End, finalAccount, LOST } from '../../store/salvage.js';
import type { RunStore } from '../../store/store.js';
import { endRowsOfClosedBatch } from '../../temporal/open-rows.js';
import { latestExecution } from '../hosting/executions.js';
import { ownQueue, workerLock } from '../hosting/own-queue.js';
import { fillStore, syncEnds } from '../hosting/sync.js';
import type { Session } from '../session.js';

import { closeBatch, closeTerminatedRows } from './lost-batch.js';

/** A worker in another process sees that its workflow is gone, drains and exits. */
const WORKER_EXITS_WITHIN_MS = 15_000;

type Parts = Pick<Session, 'store' | 'connection' | 'hosting' | 'workers'>;

/** Whether the job's workers write to this store, which has then heard of every call. */
function canSalvage({ store, hosting }: Parts, { id, taskQueue }: Header): boolean {
  const hasSent = (run: string): boolean => store.sentCalls(run).size > 0;
  return hosting.storesEveryRow && (taskQueue === ownQueue(id) || [id, ...store.rowIds(id)].some(hasSent));
}

/** Whether the job wrote its own last checkpoint. */
export function hasOwnEnd(store: RunStore, header: Header): boolean {
  if (header.kind === 'run') return finalAccount(store, header) !== undefined;
  const last = store.checkpoints<BatchCheckpoint>(header).at(-1)?.header;
  return last?.sequence === header.sequence && isFinished(last.status);
}

/**
 * If Temporal has lost or terminated a job's workflow, gives the job this end in the store, with all that it may have
 * spent. It can then go on like any other that has ended. Gives the keys of the rows that a batch had yet to finish.
 */
export async function closeIfLost(session: Parts, id: string, end: End): Promise<Set<RowKey>> {
  const { store, connection, workers } = session;
  // The batch's watchdog does this too, but only while a worker runs.
  await endRowsOfClosedBatch((await connection.open()).client, id);
  const isLost = async (): Promise<boolean> => {
    const known = store.header(id);
    if (!known || !canSalvage(session, known)) return false;
    const { client } = await connection.open();
    const execution = await latestExecution(client, id);
    if (execution?.isOpen) return false;
    if (execution) await fillStore(store, client, execution);
    await syncEnds(connection, store, [...store.rowsWithUnconfirmedEnd(id), id]);
    const header = store.header(id) as Header;
    if (!hasOwnEnd(store, header)) return true;
    if (header.kind === 'batch') await closeTerminatedRows(store, header);
    return false;
  };
  if (!(await isLost())) return new Set();
  // A row's worker goes on serving its batch, which charges the row all that it was allowed.
  if (jobIdOf(id) !== id) {
    await closeRun(store, id);
    return new Set();
  }

  await workers.of(id)?.stop();
  const lock = await acquireLock(workerLock(store, id), WORKER_EXITS_WITHIN_MS);
  try {
    // Another process may have done the same meanwhile.
    if (!(await isLost())) return new Set();
    if (!lock) throw new SetupError(`${LOST.error} End the process that still serves ${id}, and try again.`);
    const header = store.header(id) as Header;
    if (header.kind === 'batch') return await closeBatch(store, header, end);
    await store.save(closingCheckpoint(store, header, end));
    return new Set();
  } finally {
    lock?.release();
  }
}
