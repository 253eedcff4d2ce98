import type { Leases } from '../../core/budget/leases.js';
import { type CarriedBatch, type Lease, packRow, unpackRow } from '../../core/job/carried-batch.js';
import type { Suspension } from '../suspension.js';
import type { Allowances } from './allowances.js';
import type { RowWindow } from './window.js';

/** The parts of a batch whose state goes from one execution to the next. */
export interface CarriedParts {
  window: RowWindow;
  leases: Leases;
  allowances: Allowances;
  suspension: Suspension;
}

type Handover = Omit<CarriedBatch, 'watchdogId' | 'halt' | 'error' | 'consecutiveFailures'>;

export function handOver({ window, leases, allowances, suspension }: CarriedParts): Handover {
  return {
    rows: window.rows.map((row) =>
      packRow({
        key: row.key,
        ageMs: Date.now() - row.startedAt,
        unsent: window.signals.unsentTo(row),
        isParked: row.parked !== undefined,
        isRecalled: allowances.recalled.has(row),
        lease: leases.get(row.key) as Lease,
        request: allowances.requests.get(row),
      }),
    ),
    closing: [...window.sweeper.closing],
    broadcasts: window.signals.unsent,
    paused: suspension.paused,
    parked: suspension.parked,
    failedProbes: suspension.failedProbes,
    termsVersion: allowances.version,
    hasRefused: allowances.hasRefused,
  };
}

export function takeOver({ window, leases, allowances, suspension }: CarriedParts, carried: Handover): void {
  const { paused, parked, failedProbes } = carried;
  Object.assign(suspension, { paused, parked, failedProbes });
  allowances.version = carried.termsVersion;
  allowances.hasRefused = carried.hasRefused;
  for (const { key, ageMs, unsent, isParked, isRecalled, lease, request } of carried.rows.map(unpackRow)) {
    const row = window.adopt(key, Date.now() - ageMs);
    // A message for each row would not fit in the next execution's input, so the batch's stands for all.
    if (isParked) row.parked = parked ?? undefined;
    window.signals.restore(row, unsent);
    leases.set(key, lease);
    if (isRecalled) allowances.recalled.add(row);
    if (request) allowances.requests.set(row, request);
  }
}
