import type { BatchCheckpoint, BatchHeader, BatchSpec } from '../../core/job/batch.js';
import type { BatchRecord, BatchResult } from '../../core/job/export.js';
import { rowRunId } from '../../core/job/ids.js';
import { FORMAT, type RunHeader } from '../../core/job/record.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates, rowSucceeded, wasCutShort } from '../../store/row-states.js';
import { runRecord } from '../../store/run-record.js';
import type { RunStore } from '../../store/store.js';
import { withLiveness } from '../hosting/own-queue.js';

/** The audit record of a batch. Its runs are read one at a time, since together they may not fit in memory. */
export type LazyBatchRecord = Omit<BatchRecord, 'runs'> & { runs: Iterable<BatchRecord['runs'][number]> };

export function batchResult(store: RunStore, header: BatchHeader): BatchResult {
  const { id, strategy, status, stopReason, usage, warnings, parked, error } = header;
  const states = new RowStates(store, header);
  const identities = new Manifest(store, id).identities();
  const runs = identities.flatMap(({ key }) => states.ended(key) ?? []);
  const ended = runs.map(rowSucceeded);
  const succeeded = ended.filter(Boolean).length;
  const rows = { total: identities.length, succeeded, failed: ended.length - succeeded };
  const cut = runs.filter((run) => rowSucceeded(run) && wasCutShort(run)).length;
  const cutShort = {
    code: 'cut-short',
    message: `${cut} of the rows were cut short, and have only their best draft so far.`,
  };
  return {
    kind: 'batch',
    id,
    strategy,
    status,
    stopReason,
    rows,
    usage,
    warnings: cut > 0 ? [...warnings, cutShort] : warnings,
    ...(parked && { parked }),
    ...(error && { error }),
  };
}

export function batchRecord(store: RunStore, header: BatchHeader): LazyBatchRecord {
  const { id } = header;
  function* runs(): Generator<BatchRecord['runs'][number]> {
    for (const { key, row, id: rowId } of new Manifest(store, id).identities()) {
      const run = store.header(rowRunId(id, key)) as RunHeader | null;
      if (run) yield { row, rowId, ...runRecord(store, withLiveness(store, run)) };
    }
  }
  return {
    format: FORMAT,
    ...batchResult(store, header),
    startedAt: header.startedAt,
    updatedAt: header.updatedAt,
    spec: store.spec<BatchSpec>(id),
    events: store.checkpoints<BatchCheckpoint>(header).flatMap(({ events }) => events),
    runs: { [Symbol.iterator]: runs },
  };
}
