import { workflowInfo } from '@temporalio/workflow';
import { EMPTY_ACCOUNT, Ledger } from '../../core/budget/ledger.js';
import type { WorkerFacts } from '../../core/job/calls.js';
import type { RowTerms, RunInput } from '../../core/job/contract.js';
import { newRunHeader, type Progress, type RunHeader, type StopReason } from '../../core/job/record.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { Clock } from '../clock.js';
import { Holds } from '../suspension.js';

/** What the parts of the run workflow share. */
export interface RunState {
  /** Steering replaces it. */
  spec: RunSpec;
  readonly header: RunHeader;
  readonly progress: Progress;
  readonly row?: RowTerms;
  readonly ledger: Ledger;
  readonly holds: Holds;
  readonly clock: Clock;
  worker: WorkerFacts;
  /** Set once the run must end; no call starts after that. */
  halt: StopReason | null;
}

export function openState({ spec, header, carried, row }: RunInput): RunState {
  const { workflowId: id, taskQueue } = workflowInfo();
  const progress = carried?.progress ?? {
    next: 0,
    best: null,
    trail: [],
    unfinished: {},
    guidance: [...(row?.guidance ?? [])],
    callsStarted: 0,
    account: { ...EMPTY_ACCOUNT },
    elapsedMs: 0,
  };
  const holds = new Holds();
  holds.paused = carried?.header.status === 'paused';
  return {
    spec,
    header: carried
      ? { ...carried.header, taskQueue, stopReason: null, error: undefined }
      : (header ?? newRunHeader(spec, { id, taskQueue, fingerprint: {} })),
    progress,
    row,
    ledger: new Ledger(progress.account),
    holds,
    clock: new Clock(progress.elapsedMs),
    worker: { routes: {} },
    halt: null,
  };
}
