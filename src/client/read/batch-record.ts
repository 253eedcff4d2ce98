import { addUsage, NO_USAGE } from '../../core/budget/usage.js';
import {
  type BatchCheckpoint,
  type BatchHeader,
  type BatchSpec,
  batchSucceeded,
  counted,
  type RowCounts,
} from '../../core/job/batch.js';
import type { BatchRecord, BatchResult } from '../../core/job/export.js';
import { rowRunId } from '../../core/job/ids.js';
import { FORMAT, type RunHeader } from '../../core/job/record.js';
import { runKeysOf } from '../../core/job/sections.js';
import { Manifest } from '../../store/manifest.js';
import { missingRowWarnings } from '../../store/missing-rows.js';
import { endOfRow, RowStates } from '../../store/row-states.js';
import { callsOf, runRecord } from '../../store/run-record.js';
import type { RunStore } from '../../store/store.js';
import { withLiveness } from '../hosting/own-queue.js';
import type { Marks } from './known-answers.js';

/** The audit record of a batch. Its runs are read one at a time, since together they may not fit in memory. */
export type LazyBatchRecord = Omit<BatchRecord, 'runs'> & { runs: Iterable<BatchRecord['runs'][number]> };

export function batchResult(store: RunStore, header: BatchHeader, marks?: Marks): BatchResult {
  const { id, strategy, status, stopReason, warnings, parked, error } = header;
  const states = new RowStates(store, header);
  const identities = new Manifest(store, id).identities();
  const runs = identities.flatMap(({ key }) => states.ended(key) ?? []);
  const rows = runs.reduce<RowCounts>((counts, run) => counted(counts, endOfRow(run)), {
    total: identities.length,
    succeeded: 0,
    failed: 0,
  });
  // A row that was terminated never told its batch what it had used.
  const ofRows = runs.map((run) => run.usage).reduce(addUsage, NO_USAGE);
  const usage = ofRows.calls > header.usage.calls ? ofRows : header.usage;
  const missing = missingRowWarnings(store, header);
  const cutShort = {
    code: 'cut-short',
    message: `${rows.cutShort} of the rows were cut short, and have at most their best draft so far.`,
  };
  return {
    kind: 'batch',
    id,
    strategy,
    status,
    stopReason,
    succeeded: batchSucceeded({ status, stopReason, rows }) && missing.length === 0,
    rows,
    ...(marks && { score: marks.score }),
    usage,
    warnings: [...warnings, ...(rows.cutShort ? [cutShort] : []), ...missing],
    ...(parked && { parked }),
    ...(error && { error }),
  };
}

export function batchRecord(store: RunStore, header: BatchHeader, marks?: Marks): LazyBatchRecord {
  const { id } = header;
  function* runs(): Generator<BatchRecord['runs'][number]> {
    const states = new RowStates(store, header);
    for (const { key, row, id: rowId } of new Manifest(store, id).identities()) {
      // Until a row's sections are joined, each stands by itself.
      for (const runKey of header.bySection && !states.ended(key) ? states.runKeys(key) : [key]) {
        const run = store.header(rowRunId(id, runKey)) as RunHeader | null;
        const correct = run ? marks?.byRun.get(run.id) : undefined;
        if (run)
          yield {
            row,
            rowId,
            ...(correct !== undefined && { correct }),
            ...runRecord(store, withLiveness(store, run)),
          };
      }
    }
  }
  const otherRuns = otherRunsOf(store, id);
  const otherDecisions = otherDecisionsOf(store, id);
  return {
    format: FORMAT,
    ...batchResult(store, header, marks),
    startedAt: header.startedAt,
    updatedAt: header.updatedAt,
    spec: store.spec<BatchSpec>(id),
    events: store.checkpoints<BatchCheckpoint>(header).flatMap(({ events }) => events),
    ...(otherRuns.length > 0 && { otherRuns }),
    ...(otherDecisions.length > 0 && { otherDecisions }),
    runs: { [Symbol.iterator]: runs },
  };
}

function otherRunsOf(store: RunStore, batchId: string): NonNullable<BatchRecord['otherRuns']> {
  const keys = new Manifest(store, batchId).identities().flatMap(runKeysOf);
  const inInput = new Set(keys.map((key) => rowRunId(batchId, key)));
  return store
    .rowIds(batchId)
    .filter((id) => !inInput.has(id) || !store.header(id))
    .flatMap((id) => {
      const { calls, ...loose } = callsOf(store, id, []);
      return loose.otherCalls || loose.missingCalls ? [{ id, ...loose }] : [];
    });
}

function otherDecisionsOf(store: RunStore, batchId: string): NonNullable<BatchRecord['otherDecisions']> {
  const manifest = new Manifest(store, batchId);
  const inInput = new Set(manifest.keys());
  return manifest.knownRows().flatMap(({ key, id: rowId }) => {
    const id = rowRunId(batchId, key);
    return !inInput.has(key) && store.hasDecisions(id) ? { id, rowId, decisions: store.decisions(id) } : [];
  });
}
