import { type Account, EMPTY_ACCOUNT } from '../../core/budget/ledger.js';
import { addUsage, larger, plus } from '../../core/budget/usage.js';
import { SetupError } from '../../core/errors.js';
import type { BatchCheckpoint, BatchHeader, Header } from '../../core/job/batch.js';
import { jobIdOf, rowRunId } from '../../core/job/ids.js';
import { isFinished, newRunHeader, type RunHeader } from '../../core/job/record.js';
import { acquireLock } from '../../files/lock.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import { closingCheckpoint, type End, finalAccount, loggedAccount } from '../../store/salvage.js';
import type { RunStore } from '../../store/store.js';
import { latestExecution } from '../hosting/executions.js';
import { ownQueue, workerLock } from '../hosting/own-queue.js';
import { fillStore, syncEnds } from '../hosting/sync.js';
import { ownSettings } from '../row-settings.js';
import type { Session } from '../session.js';
import { latestSettings } from './changes.js';

export const STOPPED: End = { status: 'completed', stopReason: 'stopped', error: undefined };
export const LOST: End = { status: 'failed', stopReason: null, error: 'Temporal has lost or terminated its workflow.' };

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
export async function closeIfLost(session: Parts, id: string, end: End): Promise<Set<number>> {
  const { store, connection, workers } = session;
  const isLost = async (): Promise<boolean> => {
    const known = store.header(id);
    if (!known || !canSalvage(session, known)) return false;
    const { client } = await connection.open();
    const execution = await latestExecution(client, id);
    if (execution?.isOpen) return false;
    if (execution) await fillStore(store, client, execution);
    await syncEnds(connection, store, [...store.rowsWithUnconfirmedEnd(id), id]);
    return !hasOwnEnd(store, store.header(id) as Header);
  };
  if (!(await isLost())) return new Set();
  // A row's worker goes on serving its batch, which charges the row all that it was allowed.
  if (jobIdOf(id) !== id) {
    await closeRow(store, id);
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

async function closeBatch(store: RunStore, header: BatchHeader, end: End): Promise<Set<number>> {
  const manifest = new Manifest(store, header.id);
  const states = new RowStates(store, { ...header, status: 'running' });
  const pending = new Set(manifest.keys().filter((key) => states.isPending(key)));
  await openBegunRows(store, header);

  // The header counts only the rows that had ended when it was written. Rows that the input no longer has count too.
  let total: Account = EMPTY_ACCOUNT;
  for (const id of store.rowIds(header.id)) {
    const { usage, charged } = await closeRow(store, id);
    total = { usage: addUsage(total.usage, usage), charged: plus(total.charged, charged) };
  }
  const guidance = store.checkpoints<BatchCheckpoint>(header).findLast(({ saved }) => saved)?.saved?.guidance ?? [];
  await store.save({
    header: {
      ...header,
      ...(pending.size === 0 && end === LOST ? { ...STOPPED, stopReason: 'done' } : end),
      parked: undefined,
      sequence: header.sequence + 1,
      updatedAt: new Date().toISOString(),
      active: [],
      usage: total.usage,
      charged: larger(total.charged, header.charged),
    },
    events: [],
    saved: { spec: latestSettings(store, header), guidance },
  });
  return pending;
}

/** A row writes its header and its spec only after its first draft, which it may have paid for in part. */
async function openBegunRows(store: RunStore, batch: BatchHeader): Promise<void> {
  const manifest = new Manifest(store, batch.id);
  const layout = manifest.input()?.layout;
  const begun = new Set(store.rowIds(batch.id).filter((id) => !store.header(id)));
  const { maxCalls, maxTotalTokens, maxCost, maxTime, ...shared } = latestSettings(store, batch);
  for await (const { key, cells } of manifest.rows()) {
    const id = rowRunId(batch.id, key);
    if (!begun.has(id) || !layout || !cells) continue;
    const spec = { ...shared, ...ownSettings(layout, cells) };
    await store.open(newRunHeader(spec, { id, taskQueue: batch.taskQueue, fingerprint: {} }), spec);
  }
}

async function closeRow(store: RunStore, id: string): Promise<Account> {
  const header = store.header(id) as RunHeader | null;
  if (!header) return loggedAccount(store, id);
  const account = finalAccount(store, header);
  if (account) return account;
  const checkpoint = closingCheckpoint(store, header, STOPPED);
  await store.save(checkpoint);
  return checkpoint.saved.account;
}
