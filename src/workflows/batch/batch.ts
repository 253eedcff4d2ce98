import {
  ApplicationFailure,
  CancellationScope,
  condition,
  isCancellation,
  makeContinueAsNewFunc,
  patched,
  rootCause,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { Leases } from '../../core/budget/leases.js';
import { forPasses } from '../../core/budget/row-use.js';
import { addUsage, NO_USAGE, NOTHING, usageSince } from '../../core/budget/usage.js';
import {
  type BatchHeader,
  type BatchInput,
  type BatchSpec,
  type RowOrder,
  withoutBudget,
} from '../../core/job/batch.js';
import type { Park } from '../../core/job/calls.js';
import { HEADER_MEMO, type RowOutcome } from '../../core/job/contract.js';
import { isFinished, type StopReason } from '../../core/job/record.js';
import { describeChange, describeExtension, extendedSpec, lowersCaps, resumedSpec } from '../../core/job/steering.js';
import { payloadBytes } from '../../core/limits.js';
import { parseDuration } from '../../core/text/duration.js';
import { local } from '../activities.js';
import { closeCollector } from '../batch-tier/collector-link.js';
import { Clock } from '../clock.js';
import { addRows, onSteering, rowHolds, rowNeeds, rowParked, rowResumed } from '../signals.js';
import { Suspension } from '../suspension.js';
import { Allowances } from './allowances.js';
import { countRow, uncountRow } from './counting.js';
import { Publisher } from './publisher.js';
import { RowQueue } from './queue.js';
import { RowWindow } from './window.js';

/**
 * Continue-as-new must first drain the window, which idles its slots. So it waits well past the server's suggestion,
 * and leaves the rows under way half of the server's limits of 50 MB and 51,200 events.
 */
const LONG_HISTORY = { bytes: 25_000_000, events: 15_000 };
/** The batch parks after this many consecutive rows fail on unusable replies or a cut prompt: the model is at fault. */
const PARK_AFTER_FAILURES = 5;

/** The patch that marks an execution which admits only the rows that its budget is likely to finish. */
const WHOLE_ROWS = 'whole-rows';

/** One run for each row, in a sliding window, under one budget. */
export function autoreasonBatch(input: BatchInput): Promise<BatchHeader> {
  return new Batch(input, !patched(WHOLE_ROWS)).execute();
}

/** Does nothing: only its input is read. See `PAGE_WORKFLOW`. */
export async function autoreasonBatchPage(_rows: RowOrder[]): Promise<void> {}

class Batch {
  private spec: BatchSpec;
  private readonly header: BatchHeader;
  private readonly guidance: string[];
  private readonly suspension = new Suspension();
  private readonly clock: Clock;
  private readonly queue: RowQueue;
  private readonly window: RowWindow;
  private readonly leases: Leases;
  private readonly allowances: Allowances;
  private readonly publisher: Publisher;
  private halt: StopReason | null = null;
  private consecutiveFailures = 0;

  /** `isLegacy` if release 1.0 began this execution. */
  constructor(input: BatchInput, isLegacy: boolean) {
    this.spec = input.spec;
    this.guidance = input.guidance;
    this.suspension.paused = input.header.status === 'paused';
    this.header = { ...input.header, status: this.suspension.status, stopReason: null, error: undefined };
    this.header.rowUse = isLegacy ? undefined : forPasses(input.header.rowUse, this.spec.maxPasses);
    this.clock = new Clock(this.header.elapsedMs);
    this.queue = new RowQueue(this.header, input.cursor);
    this.window = new RowWindow(this.header, isLegacy);
    this.leases = new Leases(() => ({ budget: this.spec, concurrency: this.header.concurrency }), this.header.charged);
    this.allowances = new Allowances(this.leases, this.window, () => this.header.rowUse);
    this.publisher = new Publisher(
      () => ({ header: this.snapshot(), saved: { spec: this.spec, guidance: this.guidance } }),
      input.events,
    );
  }

  async execute(): Promise<BatchHeader> {
    this.listen();
    this.clock.watch(
      () => this.spec.maxTime,
      () => this.stop('budget'),
    );
    let failure: unknown;
    const ending = await this.slide().catch((error) => {
      failure = error;
      this.stop('stopped');
    });
    if (ending === 'long-history') return this.continueAsNew();
    return CancellationScope.nonCancellable(() => this.finish(failure));
  }

  /** Keeps the window full until no row is left to start and none is under way. */
  private async slide(): Promise<'ended' | 'long-history'> {
    const { suspension, window, queue, leases } = this;
    const isLong = (): boolean =>
      workflowInfo().historySize > LONG_HISTORY.bytes || workflowInfo().historyLength > LONG_HISTORY.events;
    const isAffordable = (): boolean =>
      !queue.next || this.allowances.admits(queue.next.again?.progress.account.charged ?? NOTHING);
    const hasWork = (): boolean =>
      !this.halt && !queue.isEmpty && !this.allowances.hasRefused && !leases.isSpent && isAffordable();
    const mayStart = (): boolean =>
      hasWork() && !suspension.isActive && !isLong() && !window.rows.some((row) => row.need);
    // Rows that wait for an allowance are waiting on the parked ones.
    const isStuck = (): boolean =>
      !this.halt && suspension.parked !== null && window.rows.every((row) => row.parked || row.need);
    const isDrained = (): boolean => window.size === 0 && (!hasWork() || (isLong() && !suspension.parked));
    for (;;) {
      await condition(() => mayStart() || isStuck() || isDrained());
      if (isDrained()) return hasWork() ? 'long-history' : 'ended';
      if (isStuck()) {
        await this.park(suspension.parked as Park);
        continue;
      }
      const row = queue.next;
      if (!row) {
        await Promise.race([queue.fetchPage(), condition(() => this.halt !== null || queue.next !== undefined)]);
        continue;
      }
      const bytes = payloadBytes([this.spec, row]);
      if (!window.hasRoom(row.key, bytes)) await condition(() => window.hasRoom(row.key, bytes) || !mayStart());
      if (mayStart()) this.start(row, bytes);
    }
  }

  private start({ key, own, again }: RowOrder, bytes: number): void {
    const { header, leases } = this;
    const before = again?.progress.account ?? { usage: NO_USAGE, charged: NOTHING };
    const row = {
      leased: leases.capped,
      guidance: this.guidance,
      allowance: leases.open(key, before.charged),
      version: this.allowances.termsVersion,
      overrun: header.rowUse?.overrun,
      finishAt: this.finishAt(),
      rowsLeft: this.window.size + this.queue.size,
    };
    const carried = again && {
      ...again,
      progress: { ...again.progress, guidance: [...new Set([...again.progress.guidance, ...this.guidance])] },
    };
    const startedAt = Date.now();
    if (again) uncountRow(header, again);
    this.queue.take();
    this.publisher.changed();
    this.window.start(key, { spec: { ...withoutBudget(this.spec), ...own }, row, carried }, bytes, (outcome) => {
      leases.close(key, outcome?.charged);
      header.rowMs += Date.now() - startedAt;
      if (outcome) header.usage = addUsage(header.usage, usageSince(before.usage, outcome.usage));
      this.rowEnded(outcome);
      this.allowances.grant();
    });
  }

  private finishAt(): number | undefined {
    const { finishBy } = this.spec;
    return finishBy === undefined ? undefined : Date.now() + (parseDuration(finishBy) ?? 0) - this.clock.elapsedMs;
  }

  private rowEnded(outcome: RowOutcome | undefined): void {
    countRow(this.header, outcome);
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
  }

  private async park(park: Park): Promise<void> {
    const { suspension, header } = this;
    const releases = suspension.releases;
    Object.assign(header, { status: 'parked', parked: park });
    this.publisher.event('park', park.message);
    const { probeAfterMs } = await local.describeWorker([]);
    if (suspension.releases !== releases) return;
    const probes = !suspension.paused && suspension.isWorthProbing(park);
    if ((await suspension.untilProbeIsDue(probes ? probeAfterMs : undefined)) && !suspension.paused)
      this.release('probe');
  }

  private release(by: 'resume' | 'probe', detail?: string, ...resumption: unknown[]): void {
    for (const row of this.window.rows) row.parked = undefined;
    this.window.signal(this.window.rows, 'resume', ...resumption);
    this.unpark(by, detail);
  }

  private unpark(by: 'resume' | 'probe', detail?: string): void {
    this.suspension.release(by);
    this.consecutiveFailures = 0;
    Object.assign(this.header, { status: this.suspension.status, parked: undefined });
    this.publisher.event(by, detail);
  }

  private stop(reason: 'stopped' | 'budget'): void {
    this.halt ??= reason;
    this.suspension.release('resume');
    this.window.signal(this.window.rows, 'stop', reason);
  }

  /** Rows take this count on, and a client waits until each shows it. An execution that release 1.0 began keeps none. */
  private steered(): number | undefined {
    if (this.header.rowUse) this.header.steerings = (this.header.steerings ?? 0) + 1;
    return this.header.steerings;
  }

  private listen(): void {
    const { header, window, publisher, suspension } = this;
    onSteering(() => isFinished(header.status), {
      pause: () => {
        suspension.paused = true;
        if (header.status === 'running') header.status = 'paused';
        window.signal(window.rows, 'pause', null, this.steered());
        publisher.event('pause');
      },
      resume: (resumption = {}) => {
        this.spec = resumedSpec(this.spec, resumption);
        this.release('resume', describeChange(resumption.models ?? {}), resumption);
      },
      stop: () => {
        publisher.event('stop');
        this.stop('stopped');
      },
      guide: (text) => {
        this.guidance.push(text);
        window.signal(window.rows, 'guide', text, this.steered());
        publisher.event('guide', text);
      },
      extend: (extension) => {
        const isLowered = header.rowUse && lowersCaps(this.spec, extension.budget ?? {});
        this.spec = extendedSpec(this.spec, extension, this.spec.maxPasses);
        header.rowUse &&= forPasses(header.rowUse, this.spec.maxPasses);
        if (isLowered) this.allowances.recall(this.steered());
        if (extension.passes || extension.maxPasses)
          window.signal(window.rows, 'extend', { maxPasses: this.spec.maxPasses });
        publisher.event('extend', describeExtension(extension));
        this.allowances.budgetRaised();
      },
    });
    setHandler(addRows, ({ end, queued, total, concurrency }) => {
      if (isFinished(header.status)) return;
      this.queue.extend(end, queued);
      header.rows.total = total;
      header.concurrency = concurrency;
      publisher.changed();
    });
    setHandler(rowParked, (id, park) => {
      const row = window.find(id);
      if (!row || this.halt) return;
      if (!suspension.parked || suspension.parked === row.parked) suspension.parked = park;
      row.parked = park;
    });
    setHandler(rowResumed, (id) => {
      const row = window.find(id);
      const wasTheCause = row?.parked !== undefined && row.parked === suspension.parked;
      if (row) row.parked = undefined;
      if (!wasTheCause || this.halt) return;
      const other = window.rows.find(({ parked }) => parked)?.parked;
      if (other) suspension.parked = other;
      else this.unpark('probe');
    });
    setHandler(rowHolds, (...report) => this.allowances.reported(...report));
    setHandler(rowNeeds, (...request) => this.allowances.requested(...request));
  }

  private snapshot(): BatchHeader {
    const { header } = this;
    header.sequence++;
    header.updatedAt = new Date().toISOString();
    header.active = this.window.rows.map(({ key }) => key);
    const resumed = this.window.rows.flatMap(({ key, usageBefore }) => (usageBefore ? [[key, usageBefore]] : []));
    header.usageBefore = resumed.length > 0 ? Object.fromEntries(resumed) : undefined;
    header.charged = this.leases.charged;
    header.elapsedMs = this.clock.elapsedMs;
    return { ...header, rows: { ...header.rows }, queue: { ...header.queue } };
  }

  private async finish(failure: unknown): Promise<BatchHeader> {
    const { header } = this;
    await condition(() => this.window.size === 0);
    if (this.spec.serviceTier === 'batch') await closeCollector();
    const error = failure && !isCancellation(failure) ? rootCause(failure) : undefined;
    const stopReason =
      this.halt ?? (this.allowances.hasRefused || !this.queue.isEmpty ? 'budget' : (header.endsAs ?? 'done'));
    Object.assign(header, error ? { status: 'failed', error } : { status: 'completed', stopReason }, {
      parked: undefined,
    });
    await this.queue.drop();
    await this.publisher.close();
    if (error) throw ApplicationFailure.nonRetryable(error, 'BatchFailed');
    if (failure) throw failure;
    return header;
  }

  private async continueAsNew(): Promise<BatchHeader> {
    await this.publisher.close();
    if (this.halt) return this.finish(undefined);
    const { spec, header, guidance, queue } = this;
    return makeContinueAsNewFunc<typeof autoreasonBatch>({ memo: { [HEADER_MEMO]: header } })({
      spec,
      header,
      guidance,
      cursor: queue.cursor,
    });
  }
}
