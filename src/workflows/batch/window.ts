import { CancellationScope, type SignalDefinition, startChild } from '@temporalio/workflow';
import { uiSummary } from '../../core/display/temporal-ui.js';
import { type BatchHeader, MOST_LIVE_ROWS, type RowIdentity, type RowKey } from '../../core/job/batch.js';
import type { CarriedBatch } from '../../core/job/carried-batch.js';
import {
  HEADER_MEMO,
  outcomeInFailure,
  type RowOutcome,
  type RowTerms,
  RUN_WORKFLOW,
  type RunInput,
} from '../../core/job/contract.js';
import { rowRunId } from '../../core/job/ids.js';
import { rowPriority } from '../../core/job/priority.js';
import { newRunHeader } from '../../core/job/record.js';
import { searchAttributesOf } from '../../core/job/search-attributes.js';
import { rowOf } from '../../core/job/sections.js';
import { MAX_WAVE_BYTES } from '../../core/limits.js';
import { Outbox } from '../outbox.js';
import { hasSearchAttributes } from '../search-attributes.js';
import { reportEnd } from '../signals.js';
import type { ActiveRow, RowWorkflow } from './active-row.js';
import { RowSignals } from './row-signals.js';
import { Sweeper } from './sweeper.js';

/**
 * The rows under way, each a child workflow that may outlive this execution. A row's slot is freed however it ends:
 * Temporal tells the execution that started it, the row tells a later one, and the sweeper finds one that could not.
 */
export class RowWindow {
  readonly signals: RowSignals;
  readonly sweeper: Sweeper;
  /** The workflows that this execution has started, and that have not closed. */
  children = 0;
  private readonly byId = new Map<string, ActiveRow>();
  private bytesStarting = 0;

  constructor(
    private readonly header: BatchHeader,
    /** Set if release 1.0 began this execution, whose rows end with it. */
    private readonly isLegacy: boolean,
    /** It gets no outcome if the row was terminated, or could not start. */
    private readonly onEnd: (row: ActiveRow, outcome: RowOutcome | undefined) => void,
    carried?: CarriedBatch,
  ) {
    this.sweeper = new Sweeper(header.id, (key, outcome) => this.end(this.find(rowRunId(header.id, key)), outcome));
    this.signals = new RowSignals(isLegacy, (row) => this.sweeper.suspect(row.key), carried?.broadcasts);
    for (const key of carried?.closing ?? []) this.sweeper.expectClose(key);
  }

  /** Oldest first. */
  get rows(): ActiveRow[] {
    return [...this.byId.values()];
  }

  get size(): number {
    return this.byId.size;
  }

  /** No row is under way, and the workflow of each that has ended has closed. */
  get isDrained(): boolean {
    return this.size === 0 && this.sweeper.closing.size === 0;
  }

  /** After `detach`: whether this execution can end, and the next would miss nothing. */
  get isDetached(): boolean {
    return this.bytesStarting === 0 && this.signals.isIdle && this.rows.every(({ reportsEnd }) => reportsEnd);
  }

  find(id: string): ActiveRow | undefined {
    return this.byId.get(id);
  }

  /** Whether this row can start now, if there is a slot for it. */
  canStart(key: RowKey, bytes: number): boolean {
    const fitsWave = this.bytesStarting === 0 || this.bytesStarting + bytes <= MAX_WAVE_BYTES;
    return fitsWave && !this.byId.has(rowRunId(this.header.id, key)) && !this.sweeper.closing.has(key);
  }

  start({ key, id: rowId }: RowIdentity, input: RunInput & { row: RowTerms }, bytes: number): void {
    const id = rowRunId(this.header.id, key);
    const { taskQueue, steerings, tags } = this.header;
    const { spec, carried } = input;
    const header = { ...(carried?.header ?? newRunHeader(spec, { id, taskQueue, fingerprint: {} })), steerings };
    // A report costs a row a workflow task, so most are asked for one only if they outlive this execution.
    const reportsEnd = this.size >= MOST_LIVE_ROWS;
    const usageBefore = carried?.progress.account.usage;
    const row = { ...input.row, reportsEnd, usageBefore };
    const place = { batch: this.header.id, row: rowId ?? String(rowOf(key)) };
    // A cancelled batch stops its rows by signal, so that each keeps its best draft.
    const child = CancellationScope.nonCancellable(() =>
      startChild<RowWorkflow>(RUN_WORKFLOW, {
        workflowId: id,
        args: [carried ? { spec, row, carried: { ...carried, header } } : { spec, row, header }],
        memo: { [HEADER_MEMO]: header },
        typedSearchAttributes: hasSearchAttributes()
          ? searchAttributesOf({ status: 'running', strategy: spec.strategy, tags }, spec, place)
          : undefined,
        staticSummary: uiSummary(`${this.header.bySection ? 'section' : 'row'} ${key}`, header.title),
        parentClosePolicy: this.isLegacy ? 'TERMINATE' : 'ABANDON',
        priority: rowPriority(this.header),
      }),
    );
    const active = { key, id, startedAt: Date.now(), outbox: new Outbox(), child, reportsEnd, usageBefore };
    this.byId.set(id, active);
    this.children++;
    this.bytesStarting += bytes;
    void child
      .finally(() => {
        this.bytesStarting -= bytes;
      })
      .then((started) => started.result())
      .catch(outcomeInFailure)
      .then((outcome) => {
        this.children--;
        // If it reported its end, the same row may be under way again by now.
        if (this.find(id) === active) this.end(active, outcome);
      });
  }

  /** Takes over a row that an earlier execution started. */
  adopt(key: RowKey, startedAt: number): ActiveRow {
    const row = { key, id: rowRunId(this.header.id, key), startedAt, outbox: new Outbox(), reportsEnd: true };
    this.byId.set(row.id, row);
    this.sweeper.watch(key);
    return row;
  }

  /** A row has signalled its end. Its workflow closes after that, which needs a worker, so the batch waits for it. */
  reported(id: string, outcome: RowOutcome): void {
    const row = this.find(id);
    if (!row) return;
    this.end(row, outcome);
    this.sweeper.expectClose(row.key);
  }

  broadcast<Args extends unknown[]>(signal: SignalDefinition<Args> | string, ...args: Args): void {
    this.signals.broadcast(this.rows, signal, ...args);
  }

  /** Readies the rows to outlive this execution. One that misses the signal has closed, and Temporal will say so. */
  detach(): void {
    this.signals.hold();
    for (const row of this.rows.filter(({ reportsEnd }) => !reportsEnd)) {
      void this.signals.send(row, reportEnd).then((wasDelivered) => {
        row.reportsEnd = wasDelivered;
      });
    }
  }

  private end(row: ActiveRow | undefined, outcome: RowOutcome | undefined): void {
    if (!row) return;
    this.byId.delete(row.id);
    this.signals.forget(row);
    this.sweeper.forget(row.key);
    this.onEnd(row, outcome);
  }
}
