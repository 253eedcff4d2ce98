import { type Account, EMPTY_ACCOUNT } from '../../core/budget/ledger.js';
import { addUsage, larger, plus } from '../../core/budget/usage.js';
import type { BatchHeader, RowKey } from '../../core/job/batch.js';
import { withoutBudget } from '../../core/job/batch.js';
import { rowRunId } from '../../core/job/ids.js';
import { isFinished, newRunHeader } from '../../core/job/record.js';
import { latestGuidance, latestSettings } from '../../store/latest-settings.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import { closeRun, type End, LOST, STOPPED } from '../../store/salvage.js';
import type { RunStore } from '../../store/store.js';
import { runsOf } from './batch-runs.js';

/** Writes the end of a batch whose workflow is gone. Gives the keys of the rows that it had yet to finish. */
export async function closeBatch(store: RunStore, header: BatchHeader, end: End): Promise<Set<RowKey>> {
  const manifest = new Manifest(store, header.id);
  const states = new RowStates(store, { ...header, status: 'running' });
  const pending = new Set(
    manifest
      .keys()
      .flatMap((key) => states.runKeys(key))
      .filter((key) => states.isPending(key)),
  );
  await openBegunRows(store, header);

  // The header counts only the rows that had ended when it was written. Rows that the input no longer has count too.
  let total: Account = EMPTY_ACCOUNT;
  for (const id of store.rowIds(header.id)) {
    const { usage, charged } = await closeRun(store, id);
    total = { usage: addUsage(total.usage, usage), charged: plus(total.charged, charged) };
  }
  await store.save({
    header: {
      ...header,
      ...(pending.size === 0 && end === LOST ? { ...STOPPED, stopReason: 'done' } : end),
      parked: undefined,
      isStopping: undefined,
      sequence: header.sequence + 1,
      updatedAt: new Date().toISOString(),
      active: [],
      usage: total.usage,
      charged: larger(total.charged, header.charged),
    },
    events: [],
    saved: { spec: latestSettings(store, header), guidance: latestGuidance(store, header) },
  });
  return pending;
}

/** Ends the rows that were terminated under a batch that has ended. Run afresh, they would overwrite their record. */
export async function closeTerminatedRows(store: RunStore, header: BatchHeader): Promise<void> {
  await openBegunRows(store, header);
  for (const id of store.rowIds(header.id)) {
    const row = store.header(id);
    if (row && !isFinished(row.status)) await closeRun(store, id);
  }
}

/** A row writes its header and its spec only after its first draft, which it may have paid for in part. */
async function openBegunRows(store: RunStore, batch: BatchHeader): Promise<void> {
  const begun = new Set(store.rowIds(batch.id).filter((id) => !store.header(id)));
  if (begun.size === 0) return;
  const shared = withoutBudget(latestSettings(store, batch));
  for await (const { identity, settings, own } of runsOf(store, batch.id)) {
    const id = rowRunId(batch.id, identity.key);
    if (!begun.has(id) || !own) continue;
    const spec = { ...shared, ...settings, ...own };
    await store.open(newRunHeader(spec, { id, taskQueue: batch.taskQueue, fingerprint: {} }), spec);
  }
}
