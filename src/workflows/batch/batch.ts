import {
  ApplicationFailure,
  CancellationScope,
  condition,
  isCancellation,
  makeContinueAsNewFunc,
  patched,
  rootCause,
  workflowInfo,
} from '@temporalio/workflow';
import { Leases } from '../../core/budget/leases.js';
import { forPasses } from '../../core/budget/row-use.js';
import { NOTHING } from '../../core/budget/usage.js';
import {
  type BatchHeader,
  type BatchInput,
  type BatchSpec,
  MOST_LIVE_ROWS,
  type RowOrder,
  withoutBudget,
} from '../../core/job/batch.js';
import type { Park } from '../../core/job/calls.js';
import { mostCarriedRows } from '../../core/job/carried-batch.js';
import { HEADER_MEMO, type RowOutcome } from '../../core/job/contract.js';
import type { StopReason } from '../../core/job/record.js';
import { payloadBytes } from '../../core/limits.js';
import { parseDuration } from '../../core/text/duration.js';
import { local } from '../activities.js';
import { closeCollector } from '../batch-tier/collector-link.js';
import { Clock } from '../clock.js';
import { Inbox } from '../inbox.js';
import { Suspension } from '../suspension.js';
import type { ActiveRow } from './active-row.js';
import { Allowances } from './allowances.js';
import { countRow, uncountRow } from './counting.js';
import { type CarriedParts, handOver, takeOver } from './handover.js';
import { listen, type SignalledBatch } from './listen.js';
import { Publisher } from './publisher.js';
import { RowQueue } from './queue.js';
import { Watchdog, type WatchdogInput, watch } from './watchdog.js';
import { RowWindow } from './window.js';

/**
 * When an execution continues as new. Each time costs the rows under way a signal, so it is later than the server
 * suggests, and still far from its limits of 50 MB, 10,000 signals and 2,000 pending children.
 */
const LONG_HISTORY = { bytes: 16_000_000, events: 6000, children: 1000 };
/** An execution that release 1.0 began must first drain its window, and so waits longer. */
const LEGACY_LONG_HISTORY = { bytes: 25_000_000, events: 15_000, children: Number.POSITIVE_INFINITY };
/** The batch parks after this many consecutive rows fail on unusable replies or a cut prompt: the model is at fault. */
const PARK_AFTER_FAILURES = 5;

/** The patch that marks an execution whose rows outlive it, and which admits only those that its budget is likely to finish. */
const WHOLE_ROWS = 'whole-rows';

/** One run for each row, in a sliding window, under one budget. */
export function autoreasonBatch(input: BatchInput): Promise<BatchHeader>;
/** @internal */
export function autoreasonBatch(input: WatchdogInput): Promise<void>;
export function autoreasonBatch(input: BatchInput | WatchdogInput): Promise<unknown> {
  return 'watches' in input ? watch(input) : new Batch(input, !patched(WHOLE_ROWS)).execute();
}

/** Does nothing: only its input is read. See `PAGE_WORKFLOW`. */
export async function autoreasonBatchPage(_rows: RowOrder[]): Promise<void> {}

class Batch implements SignalledBatch {
  spec: BatchSpec;
  readonly header: BatchHeader;
  readonly guidance: string[];
  readonly suspension = new Suspension();
  private readonly clock: Clock;
  readonly queue: RowQueue;
  readonly window: RowWindow;
  private readonly leases: Leases;
  readonly allowances: Allowances;
  readonly publisher: Publisher;
  /** Absent if release 1.0 began this execution. */
  private readonly watchdog?: Watchdog;
  /** How many rows the next execution's input has room for. */
  private readonly mostRows: number;
  halt: StopReason | null = null;
  private error?: string;
  private consecutiveFailures = 0;

  constructor(
    input: BatchInput,
    /** Set if release 1.0 began this execution. */
    private readonly isLegacy: boolean,
  ) {
    const { carried } = input;
    this.spec = input.spec;
    this.guidance = input.guidance;
    this.suspension.paused = input.header.status === 'paused';
    const status = carried ? input.header.status : this.suspension.status;
    this.header = { ...input.header, status, stopReason: null, error: undefined };
    this.header.rowUse = isLegacy ? undefined : forPasses(input.header.rowUse, this.spec);
    this.mostRows = isLegacy ? MOST_LIVE_ROWS : mostCarriedRows([this.spec, this.guidance]);
    this.clock = new Clock(this.header.elapsedMs);
    this.queue = new RowQueue(this.header, input.cursor);
    this.window = new RowWindow(this.header, isLegacy, (row, outcome) => this.rowEnded(row, outcome), carried);
    this.leases = new Leases(() => ({ budget: this.spec, concurrency: this.width }), this.header.charged);
    this.allowances = new Allowances(this.leases, this.window, () => this.header.rowUse);
    if (!isLegacy) this.watchdog = new Watchdog(this.header.id, carried?.watchdogId);
    if (carried) {
      takeOver(this.parts, carried);
      this.halt = carried.halt;
      this.error = carried.error;
      this.consecutiveFailures = carried.consecutiveFailures;
    }
    this.publisher = new Publisher(
      () => ({ header: this.snapshot(), saved: { spec: this.spec, guidance: this.guidance } }),
      isLegacy,
      status,
      input.events,
    );
  }

  async execute(): Promise<BatchHeader> {
    listen(new Inbox(this.isLegacy), this);
    this.window.sweeper.start();
    this.window.signals.catchUp();
    this.allowances.start();
    if (!this.halt) {
      this.clock.watch(
        () => this.spec.maxTime,
        () => this.stop('budget'),
      );
    }
    let failure: unknown;
    const ending = await this.slide().catch((error) => {
      failure = error;
      if (!isCancellation(error)) this.error = rootCause(error);
      this.stop('stopped');
      // To stop a wide window may take more than one history.
      return this.isLegacy ? 'ended' : CancellationScope.nonCancellable(() => this.slide());
    });
    if (ending === 'long-history') return this.continueAsNew(failure);
    return CancellationScope.nonCancellable(() => this.finish(failure));
  }

  /** The most rows that are under way at once. */
  private get width(): number {
    const { concurrency, rows } = this.header;
    return this.isLegacy ? concurrency : Math.max(1, Math.min(concurrency, this.mostRows, rows.total));
  }

  private get parts(): CarriedParts {
    return { window: this.window, leases: this.leases, allowances: this.allowances, suspension: this.suspension };
  }

  private get isLong(): boolean {
    const { bytes, events, children } = this.isLegacy ? LEGACY_LONG_HISTORY : LONG_HISTORY;
    const { historySize, historyLength } = workflowInfo();
    return historySize > bytes || historyLength > events || this.window.children >= children;
  }

  /** Keeps the window full until no row is left to start and none is under way, or until history has grown long. */
  private async slide(): Promise<'ended' | 'long-history'> {
    const { suspension, window, queue, leases, allowances, watchdog } = this;
    const isAffordable = (): boolean =>
      !queue.next || allowances.admits(queue.next.again?.progress.account.charged ?? NOTHING);
    const hasWork = (): boolean =>
      !this.halt && !queue.isEmpty && !allowances.hasRefused && !leases.isSpent && isAffordable();
    const mayStart = (): boolean => !suspension.isActive && !this.isLong && allowances.requests.size === 0 && hasWork();
    // Rows that wait for an allowance are waiting on the parked ones.
    const isStuck = (): boolean =>
      !this.halt &&
      suspension.parked !== null &&
      !allowances.isDue &&
      window.rows.every((row) => row.parked || allowances.requests.has(row));
    const isDone = (): boolean => window.isDrained && !hasWork();
    const mustContinue = (): boolean => this.isLong && (!this.isLegacy || (window.isDrained && !suspension.parked));
    const isInterrupted = (): boolean => !this.isLegacy && mustContinue();
    for (;;) {
      if (watchdog && !watchdog.isOn && !isDone()) await watchdog.start();
      await condition(() => mayStart() || isStuck() || isDone() || mustContinue());
      if (isDone()) {
        if (!watchdog?.id) return 'ended';
        // Rows may be added meanwhile, so the loop looks again.
        if (this.spec.serviceTier === 'batch') await closeCollector();
        await watchdog.stop();
        continue;
      }
      if (mustContinue()) return 'long-history';
      if (isStuck()) {
        const parked = this.park(suspension.parked as Park);
        await (this.isLegacy ? parked : untilOr(parked, isInterrupted));
        continue;
      }
      const row = queue.next;
      if (!row) {
        const isNeedless = (): boolean => this.halt !== null || queue.next !== undefined || isInterrupted();
        await Promise.race([queue.fetchPage(), condition(isNeedless)]);
        continue;
      }
      const bytes = payloadBytes([this.spec, row]);
      const hasRoom = (): boolean => window.size < this.width && window.canStart(row.key, bytes);
      if (!hasRoom()) await condition(() => hasRoom() || !mayStart());
      if (mayStart() && watchdog?.isOn !== false) this.start(row, bytes);
    }
  }

  private start(order: RowOrder, bytes: number): void {
    const { key, own, again } = order;
    const { header, leases } = this;
    const row = {
      leased: leases.capped,
      guidance: this.guidance,
      allowance: leases.open(key, again?.progress.account.charged ?? NOTHING),
      version: this.allowances.termsVersion,
      overrun: header.rowUse?.overrun,
      finishAt: this.finishAt(),
      rowsLeft: this.window.size + this.queue.size,
    };
    const carried = again && {
      ...again,
      progress: { ...again.progress, guidance: [...new Set([...again.progress.guidance, ...this.guidance])] },
    };
    if (again) uncountRow(header, again, again.progress.account.usage);
    this.queue.take();
    this.publisher.changed();
    this.window.start(order, { spec: { ...withoutBudget(this.spec), ...own }, row, carried }, bytes);
  }

  private finishAt(): number | undefined {
    const { finishBy } = this.spec;
    return finishBy === undefined ? undefined : Date.now() + (parseDuration(finishBy) ?? 0) - this.clock.elapsedMs;
  }

  private rowEnded(row: ActiveRow, outcome: RowOutcome | undefined): void {
    this.leases.close(row.key, outcome?.charged);
    this.header.rowMs += Date.now() - row.startedAt;
    countRow(this.header, outcome, row.usageBefore ?? outcome?.usageBefore);
    if (outcome?.succeeded) this.suspension.resetProbes();
    this.consecutiveFailures = outcome?.unmended ? this.consecutiveFailures + 1 : 0;
    if (outcome?.unmended && this.consecutiveFailures >= PARK_AFTER_FAILURES) {
      const { cause, message } = outcome.unmended;
      this.suspension.parked ??= {
        cause,
        message: `${this.consecutiveFailures} rows in a row have failed alike. ${message}`,
      };
    }
    this.publisher.changed();
    this.allowances.rowEnded(row);
  }

  private async park(park: Park): Promise<void> {
    const { suspension, header } = this;
    const releases = suspension.releases;
    // The execution before may have recorded this park.
    if (this.isLegacy || header.status !== 'parked') this.publisher.event('park', park.message);
    Object.assign(header, { status: 'parked', parked: park });
    const { probeAfterMs } = await local.describeWorker([]);
    if (suspension.releases !== releases) return;
    const probes = !suspension.paused && suspension.isWorthProbing(park);
    if ((await suspension.untilProbeIsDue(probes ? probeAfterMs : undefined)) && !suspension.paused)
      this.release('probe');
  }

  release(by: 'resume' | 'probe', detail?: string, ...resumption: unknown[]): void {
    for (const row of this.window.rows) row.parked = undefined;
    this.window.broadcast('resume', ...resumption);
    this.unpark(by, detail);
  }

  unpark(by: 'resume' | 'probe', detail?: string): void {
    this.suspension.release(by);
    this.consecutiveFailures = 0;
    Object.assign(this.header, { status: this.suspension.status, parked: undefined });
    this.publisher.event(by, detail);
  }

  stop(reason: 'stopped' | 'budget'): void {
    this.halt ??= reason;
    this.suspension.release('resume');
    this.window.broadcast('stop', reason);
    if (!this.isLegacy) this.publisher.changed();
  }

  private snapshot(): BatchHeader {
    this.header.sequence++;
    this.header.updatedAt = new Date().toISOString();
    return this.currentHeader();
  }

  private currentHeader(): BatchHeader {
    const { header, window } = this;
    header.active = window.rows.map(({ key }) => key);
    header.isStopping = (this.halt !== null && window.size > 0) || undefined;
    if (window.size === 0 || header.usageBefore?.calls === 0) header.usageBefore = undefined;
    header.charged = this.leases.charged;
    header.elapsedMs = this.clock.elapsedMs;
    return { ...header, rows: { ...header.rows }, queue: { ...header.queue } };
  }

  private async finish(failure: unknown): Promise<BatchHeader> {
    const { header, error } = this;
    await condition(() => this.window.size === 0);
    const stopReason =
      this.halt ?? (this.allowances.hasRefused || !this.queue.isEmpty ? 'budget' : (header.endsAs ?? 'done'));
    Object.assign(header, error ? { status: 'failed', error } : { status: 'completed', stopReason }, {
      parked: undefined,
    });
    await this.queue.drop();
    await this.window.sweeper.stop();
    await this.publisher.close();
    if (error) throw ApplicationFailure.nonRetryable(error, 'BatchFailed');
    if (failure) throw failure;
    return header;
  }

  private async continueAsNew(failure: unknown): Promise<BatchHeader> {
    const { window } = this;
    if (!this.isLegacy) {
      window.detach();
      await CancellationScope.nonCancellable(() =>
        condition(() => window.isDetached).then(() => window.sweeper.stop()),
      );
    }
    await this.publisher.close();
    if (this.isLegacy && this.halt) return this.finish(undefined);
    // A request to cancel does not reach the next execution.
    if (!this.isLegacy && !failure && CancellationScope.current().consideredCancelled) this.stop('stopped');
    const { spec, guidance, queue, halt, error, consecutiveFailures } = this;
    const header = this.currentHeader();
    return makeContinueAsNewFunc<(input: BatchInput) => Promise<BatchHeader>>({ memo: { [HEADER_MEMO]: header } })({
      spec,
      header: { ...header, active: [] },
      guidance,
      cursor: queue.cursor,
      carried: { ...handOver(this.parts), watchdogId: this.watchdog?.id, halt, error, consecutiveFailures },
    });
  }
}

/** Waits for `work`, or until `test` holds. Unlike a bare race, it leaves no condition behind for each call. */
async function untilOr(work: Promise<void>, test: () => boolean): Promise<void> {
  let hasEnded = false;
  const ended = work.finally(() => {
    hasEnded = true;
  });
  await Promise.race([ended, condition(() => hasEnded || test())]);
}
