import { workflowInfo } from '@temporalio/workflow';
import { EMPTY_ACCOUNT, Ledger } from '../../core/budget/ledger.js';
import type { Sizing } from '../../core/budget/sizing.js';
import type { WorkerFacts } from '../../core/job/calls.js';
import type { RowTerms, RunInput } from '../../core/job/contract.js';
import { newRunHeader, type Progress, type RunHeader, type StopReason } from '../../core/job/record.js';
import type { RunSpec } from '../../core/settings/settings.js';
import type { Registry } from '../../strategies/registry.js';
import { Clock } from '../clock.js';
import type { Conventions } from '../conventions.js';
import { FORMAT_1_DEFAULTS } from '../format-1/index.js';
import { Suspension } from '../suspension.js';

/** What the parts of the run workflow share. */
export interface RunState {
  /** Set if an earlier release began this execution. */
  readonly legacy?: Conventions;
  readonly registry: Registry;
  /** Steering replaces it. */
  spec: RunSpec;
  readonly header: RunHeader;
  readonly progress: Progress;
  readonly row?: RowTerms;
  readonly parkSignal?: string;
  readonly ledger: Ledger;
  readonly suspension: Suspension;
  readonly clock: Clock;
  worker: WorkerFacts;
  /** Set once the run must end; no call starts after that. */
  halt: StopReason | null;
  /** A stop has come, perhaps after the run had begun to end for another reason. */
  wasStopped?: boolean;
}

export function initialState(
  { spec, header, carried, row, parkSignal }: RunInput,
  registry: Registry,
  legacy: Conventions | undefined,
): RunState {
  const { workflowId: id, taskQueue } = workflowInfo();
  const progress = carried?.progress ?? {
    next: 0,
    best: null,
    trail: [],
    unfinished: {},
    guidance: [...(row?.guidance ?? [])],
    callsStarted: 0,
    account: { ...EMPTY_ACCOUNT },
    overrun: row?.overrun,
    elapsedMs: 0,
  };
  const sentBack = carried?.header.review?.decision === 'sent-back' ? carried.header.review : undefined;
  const suspension = new Suspension();
  suspension.paused = carried?.header.status === 'paused';
  return {
    legacy,
    registry,
    spec,
    header: carried
      ? { ...carried.header, taskQueue, stopReason: null, error: undefined, review: sentBack }
      : (header ?? newRunHeader(spec, { id, taskQueue, fingerprint: {} })),
    progress,
    row,
    parkSignal,
    ledger: new Ledger(progress.account),
    suspension,
    clock: new Clock(progress.elapsedMs),
    worker: { routes: {} },
    halt: null,
  };
}

export function sizingOf({ worker }: RunState): Sizing {
  return worker.sizing ?? FORMAT_1_DEFAULTS.SIZING;
}
