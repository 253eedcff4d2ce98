import { SetupError } from '../../core/errors.js';
import type { BatchHeader, BatchSpec, MoreRows } from '../../core/job/batch.js';
import { extendedSpec, lowersCaps, resumedSpec } from '../../core/job/steering.js';
import { withLock } from '../../files/lock.js';
import { latestGuidance, latestSettings } from '../../store/latest-settings.js';
import { LOST } from '../../store/salvage.js';
import type { RunStore } from '../../store/store.js';
import { rowsLock } from '../hosting/own-queue.js';
import { syncPages, withPages } from '../hosting/pages.js';
import type { Session } from '../session.js';
import { eventsOf, latestRunId } from './continue-run.js';
import { launch } from './launch.js';
import { closeIfLost, hasOwnEnd } from './lost-job.js';
import { type BatchContinuation, including, selectionOf } from './row-selection.js';
import { signal, steerOpenJob } from './signals.js';
import { type Upload, uploadRows } from './upload-rows.js';

type Parts = Pick<Session, 'setup' | 'connection' | 'store' | 'hosting' | 'jobs' | 'workers' | 'foreground'>;

/**
 * Applies a continuation to an open or finished batch, and queues the rows that it selects. `onSteered` gets the
 * sequence of the last header from before the change. False if the batch has finished and no row is left to run.
 */
export function continueBatch(
  session: Parts,
  header: BatchHeader,
  continuation: BatchContinuation,
  onSteered: (sequence: number) => void,
): Promise<boolean> {
  const { connection, store } = session;
  const current = async (): Promise<BatchHeader> =>
    withPages(connection, store, (await session.jobs.require(header.id)) as BatchHeader);
  return withLock(rowsLock(store, header.id), async () => {
    const steeredAt = await steerOpenJob(session, header, continuation);
    if (steeredAt !== null) {
      const isOpen = await addRows(session, await current(), continuation);
      onSteered(steeredAt);
      if (isOpen) return true;
    }
    // A batch that finished after the signals has applied the extension and the guidance already.
    const rest = steeredAt === null ? continuation : { ...continuation, extension: undefined, guidance: undefined };
    const unfinished = await closeIfLost(session, header.id, LOST);
    const finished = await current();
    const selection = including(unfinished, selectionOf(finished, rest));
    if (!(await relaunchBatch(session, finished, { ...rest, selection }))) return false;
    onSteered(finished.sequence);
    return true;
  });
}

/** Adds the selected rows to a batch that is under way. False if it finished first. */
async function addRows(session: Parts, batch: BatchHeader, continuation: BatchContinuation): Promise<boolean> {
  const { connection, store } = session;
  const { end, queued, rows } = await uploadRows(session, batch, selectionOf(batch, continuation), continuation);
  const concurrency = continuation.concurrency ?? batch.concurrency;
  if (end === batch.queue.end && concurrency === batch.concurrency) return true;
  const more: MoreRows = { end, queued, total: rows.total, concurrency };
  if (!(await signal((await connection.open()).client, batch.id, 'addRows', [more]))) return false;
  await syncPages(connection, store, { ...batch, queue: { ...batch.queue, end } });
  return true;
}

/** Starts a finished batch again on the selected rows. False if there are none. */
async function relaunchBatch(session: Parts, header: BatchHeader, continuation: BatchContinuation): Promise<boolean> {
  assertSpendingIsKnown(session.store, header);
  // If Temporal has lost the workflow, nothing is queued any more, even if the stored header says so.
  const ended: BatchHeader = {
    ...header,
    status: 'completed',
    concurrency: continuation.concurrency ?? header.concurrency,
    rowUse: continuation.tierChange?.rowUse ?? header.rowUse,
  };
  const uploaded = await uploadRows(session, ended, selectionOf(ended, continuation), continuation);
  if (uploaded.end === header.queue.end) return false;
  await launchBatch(session, ended, uploaded, continuation);
  return true;
}

/** On a cluster, what a lost batch spent last is in no store. */
function assertSpendingIsKnown(store: RunStore, header: BatchHeader): void {
  if (hasOwnEnd(store, header) || !lowersCaps({}, latestSettings(store, header))) return;
  throw new SetupError(
    `${LOST.error} This machine does not know all that ${header.id} has spent, so its cap cannot be held. Run the rest as a new batch, with another --id.`,
  );
}

/** Starts an execution of a new or finished batch on the pages up to `end`. */
export async function launchBatch(
  session: Pick<Session, 'connection' | 'store' | 'foreground'>,
  batch: BatchHeader,
  { end, queued, rows }: Upload,
  continuation: BatchContinuation,
): Promise<boolean> {
  const { connection, store } = session;
  const { resumption = {}, extension, guidance, tierChange } = continuation;
  const isNew = batch.sequence === 0;
  const resumed: BatchSpec = resumedSpec({ ...latestSettings(store, batch), ...tierChange?.terms }, resumption);
  const earlier = latestGuidance(store, batch);
  const header: BatchHeader = {
    ...batch,
    status: 'running',
    stopReason: null,
    error: undefined,
    endsAs: continuation.isSendBack ? (batch.stopReason ?? 'stopped') : undefined,
    isStopping: undefined,
    rows,
    active: [],
    usageBefore: undefined,
    queue: { first: batch.queue.end, end, started: 0, size: queued },
  };
  const started = await launch(session, header, {
    spec: extension ? extendedSpec(resumed, extension, resumed.maxPasses) : resumed,
    header,
    guidance: guidance === undefined ? earlier : [...earlier, guidance],
    events: isNew ? [] : eventsOf(continuation, 0),
    previousRunId: isNew ? undefined : await latestRunId(connection, batch.id),
  });
  if (started) await syncPages(connection, store, header);
  return started;
}
