import { SetupError } from '../../core/errors.js';
import {
  type BatchHeader,
  counted,
  PAGE_MEMO,
  PAGE_WORKFLOW,
  pageId,
  type RowCounts,
  type RowOrder,
} from '../../core/job/batch.js';
import { rowRunId } from '../../core/job/ids.js';
import { isFinished, type RunHeader, wasCutShort } from '../../core/job/record.js';
import { rowOf } from '../../core/job/sections.js';
import { payloadBytes } from '../../core/limits.js';
import { latestDecision } from '../../core/review/decision.js';
import { CELL_SETTINGS, Manifest } from '../../store/manifest.js';
import { assertHasResults } from '../../store/missing-rows.js';
import { endOfRow, RowStates, rowSucceeded } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import type { LazyConnection } from '../hosting/connection.js';
import type { Session } from '../session.js';
import { runsOf } from './batch-runs.js';
import type { Continuation } from './continuation.js';
import { latestRunId, restoredState } from './continue-run.js';
import type { Selection } from './row-selection.js';
import { SteeredRows } from './steered-rows.js';

const PAGE = { bytes: 1_000_000, rows: 500 };

export interface Upload extends Pick<BatchHeader, 'rows'> {
  /** The new end of the batch's queue, in pages. */
  end: number;
  /** The rows on the new pages. */
  queued: number;
}

/** Uploads the selected rows as pages from the end of the batch's queue. */
export async function uploadRows(
  { connection, store, hosting }: Pick<Session, 'connection' | 'store' | 'hosting'>,
  batch: BatchHeader,
  selection: Selection,
  continuation: Continuation,
): Promise<Upload> {
  const { client } = await connection.open();
  const states = new RowStates(store, batch);
  const manifest = new Manifest(store, batch.id);
  await hosting.syncRows(states, manifest.keys());
  const queuedBefore = manifest.queuedByKey();
  let mayLackRows = !hosting.storesEveryRow;

  const steered = 'rowSettings' in batch.fingerprint ? new SteeredRows(store, batch, continuation) : undefined;

  let end = batch.queue.end;
  let queued = 0;
  let page: RowOrder[] = [];
  let pageBytes = 0;
  const flush = async (): Promise<void> => {
    if (page.length === 0) return;
    await client.workflow.start(PAGE_WORKFLOW, {
      workflowId: pageId(batch.id, end++),
      taskQueue: batch.taskQueue,
      args: [page],
      memo: { [PAGE_MEMO]: page.map(({ own, again, ...identity }) => identity) },
      staticSummary: `${page.length} rows, kept for their batch`,
      startDelay: '3650 days',
      // An interrupted upload may have left a page with this id.
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
    page = [];
    pageBytes = 0;
  };

  let rows: RowCounts = { total: 0, succeeded: 0, failed: 0 };
  for await (const { identity, settings, own } of runsOf(store, batch.id)) {
    const ended = states.ended(identity.key);
    let order: RowOrder | undefined;
    if (ended) {
      rows = counted(rows, endOfRow(ended));
      const decision = latestDecision(store.decisions(rowRunId(batch.id, rowOf(identity.key))));
      const sentBack = decision?.runs?.[ended.id];
      // The record says which rows are owed passes, so one that a kill or the budget held back goes on with the next run.
      const note = sentBack?.sequence === ended.sequence ? decision?.note : undefined;
      const goesOn = note !== undefined || selection.again(identity.key, ended);
      if (goesOn && !(ended.sequence > 0 && store.checkpoint(ended).cannotGoOn))
        order = await orderAgain(connection, store, ended, identity, { ...continuation, guidance: note });
      if (order && steered) {
        const steeredOwn = { ...steered.again(ended, settings), ...order.own };
        // A row that has reached a cap of its own is finished, though the batch's cap is higher.
        const isAtCap = ended.stopReason === 'max-passes' && steeredOwn.maxPasses === ended.maxPasses && !note;
        order = isAtCap ? undefined : { ...order, own: steeredOwn };
      }
      // A row that was sent back has its own cap on passes. An extension adds to it, or raises it to the batch's new cap.
      if (order && sentBack) {
        const { passes = 0, maxPasses = 0 } = continuation.extension ?? {};
        const cap = note === undefined ? ended.maxPasses : sentBack.maxPasses;
        order.own.maxPasses = Math.max(cap + passes, maxPasses);
      }
    } else if (!states.isPending(identity.key)) {
      if (!selection.fresh(identity.key)) continue;
      if (!own)
        throw new SetupError(
          `This machine has no copy of the rows of ${batch.id}. Run its batch command again, with --id ${batch.id}.`,
        );
      order = { ...identity, own: { ...steered?.fresh(settings), ...own } };
    }
    rows.total++;
    if (!order) continue;
    // A missing row would run afresh, and a batch that is started again takes its counts from this store.
    if (mayLackRows && (isFinished(batch.status) || (!ended && queuedBefore.has(identity.key)))) {
      assertHasResults(store, batch);
      mayLackRows = false;
    }
    const bytes = payloadBytes(order);
    if (pageBytes + bytes > PAGE.bytes || page.length === PAGE.rows) await flush();
    page.push(order);
    queued++;
    pageBytes += bytes;
  }
  await flush();
  return { end, queued, rows };
}

async function orderAgain(
  connection: LazyConnection,
  store: RunStore,
  ended: RunHeader,
  identity: Omit<RowOrder, 'own'>,
  { resumption, extension, guidance }: Continuation,
): Promise<RowOrder> {
  const spec = store.spec(ended.id);
  const { task, checks, section } = spec;
  const cells = Object.fromEntries(CELL_SETTINGS.map((setting) => [setting, spec[setting]]));
  const own = { task, ...cells, ...(section && { checks, section }) };
  const again = {
    ...restoredState(store, ended, { resumption, extension, guidance }, await latestRunId(connection, ended.id)),
    succeeded: rowSucceeded(ended),
    cutShort: wasCutShort(ended),
  };
  return { ...identity, after: ended.sequence, own, again };
}
