// Rows that have ended, and whose records Temporal deleted before this store had them: by `--keep-history` on another
// machine, or at the end of its retention. They look as if they had never run, and only the batch's counts tell.
import { formatCount } from '../core/display/labels.js';
import { SetupError } from '../core/errors.js';
import { type BatchHeader, endedRows } from '../core/job/batch.js';
import { rowRunId } from '../core/job/ids.js';
import { isFinished } from '../core/job/record.js';
import { ROWS_MISSING, type Warning } from '../core/job/warnings.js';
import { Manifest } from './manifest.js';
import { RowStates } from './row-states.js';
import type { RunStore } from './store.js';

/** A running batch gets none, since it may count a row a moment before that can be fetched. */
export function missingRowWarnings(store: RunStore, batch: BatchHeader): Warning[] {
  const count = batch.status === 'running' ? 0 : missingRuns(store, batch).count;
  if (count <= 0) return [];
  return [{ code: ROWS_MISSING, message: `${describe(batch, count)} Read it on the machine that ran it.` }];
}

/** Refuses to go on with a batch whose missing rows would be paid for again. */
export function assertHasResults(store: RunStore, batch: BatchHeader): void {
  const { count, lacksCalls } = missingRuns(store, batch);
  // A row that could not start counts as failed, and has no record anywhere.
  if (count <= (lacksCalls ? 0 : batch.rows.failed)) return;
  throw new SetupError(
    `${describe(batch, count)} Go on with it on the machine that ran it, or choose another --id to run it all again.`,
  );
}

function missingRuns(store: RunStore, batch: BatchHeader): { count: number; lacksCalls: boolean } {
  const states = new RowStates(store, batch);
  const active = new Set(batch.active);
  const stored = new Manifest(store, batch.id).queued().rows.flatMap(({ key, after = -1 }) => {
    const header = store.header(rowRunId(batch.id, key));
    return header ? { key, header, isOlder: header.sequence <= after } : [];
  });
  const lacksCalls = stored.reduce((calls, { header }) => calls + header.usage.calls, 0) < batch.usage.calls;
  // A record from before a row was queued again is its last, unless the batch has made calls that no record has.
  const hasGoneOn = lacksCalls && batch.status === 'completed';
  const found = stored.filter(
    ({ key, header, isOlder }) =>
      !active.has(key) && (states.isPending(key) || (isFinished(header.status) && !(isOlder && hasGoneOn))),
  );
  return { count: endedRows(batch.rows) - found.length, lacksCalls };
}

function describe({ id, bySection }: BatchHeader, count: number): string {
  return `Neither Temporal nor this machine has the results of ${formatCount(count, bySection ? 'section' : 'row')} of ${id}.`;
}
