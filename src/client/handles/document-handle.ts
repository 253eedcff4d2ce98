import { type BatchHeader, documentHeader } from '../../core/job/batch.js';
import type { RunRecord } from '../../core/job/export.js';
import { rowRunId } from '../../core/job/ids.js';
import { isFinished, type RunHeader, type RunResult, resultOf, withSuccess } from '../../core/job/record.js';
import { joinDocument } from '../../store/joined-document.js';
import { Manifest } from '../../store/manifest.js';
import { missingRowWarnings } from '../../store/missing-rows.js';
import { RowStates } from '../../store/row-states.js';
import { runRecord, sectionRecords, storedResult } from '../../store/run-record.js';
import { withLiveness } from '../hosting/own-queue.js';
import { Spend } from '../read/spend.js';
import type { JobUpdate, WatchOptions } from '../read/watch.js';
import type { Session } from '../session.js';
import type { ExtendOptions, ResumeOptions } from '../steer/continuation.js';
import { BatchHandle } from './batch-handle.js';
import { RunHandle } from './run-handle.js';

/** A document's only row. */
const KEY = 1;

/** A run that is refined by section. In Temporal it is a batch, with a run for each section. */
export class DocumentHandle extends RunHandle {
  /** @internal */
  constructor(
    session: Session,
    id: string,
    private readonly batch = new BatchHandle(session, id),
  ) {
    super(session, id);
  }

  override async header(): Promise<RunHeader> {
    const batch = await this.batch.header();
    if (isFinished(batch.status)) await this.session.jobs.syncedBatch(this.id);
    return documentHeader(batch, this.closed(batch));
  }

  override async current(): Promise<RunResult> {
    return this.resultOf(await new Spend(this.session).of(await this.session.jobs.syncedBatch(this.id)));
  }

  override async *watch(options?: WatchOptions): AsyncGenerator<JobUpdate<RunHeader>> {
    for await (const { header, calls } of this.batch.watch(options)) yield { header: documentHeader(header), calls };
  }

  /** Its `sections` hold the calls. */
  override async record(): Promise<RunRecord> {
    const { store } = this.session;
    const { runs, kind, rows, otherRuns, ...batch } = await this.batch.record();
    const header = await this.batch.header();
    const closed = this.closed(header);
    const { passes, evaluation, ...result } = this.resultOf(header);
    const record = closed
      ? runRecord(store, closed)
      : {
          spec: this.joined(header).spec,
          passes: [],
          calls: [],
          sections: sectionRecords(store, this.recordId, this.count()),
        };
    return { ...record, ...batch, ...result, kind: 'run', spec: { ...batch.spec, ...record.spec } };
  }

  /** @internal */
  override ignoreUpTo(sequence: number): void {
    this.batch.ignoreUpTo(sequence);
  }

  override pause(): Promise<void> {
    return this.batch.pause();
  }

  override stop(): Promise<void> {
    return this.batch.stop();
  }

  override guide(text: string): Promise<void> {
    return this.batch.guide(text);
  }

  override resume(options?: ResumeOptions): Promise<void> {
    return this.batch.resume(options);
  }

  override extend(options: ExtendOptions): Promise<void> {
    return this.batch.extend(options);
  }

  /** @internal Whether the store has the whole, with every section's end. */
  isJoined(batch: BatchHeader): boolean {
    return this.closed(batch) !== null;
  }

  protected override get recordId(): string {
    return rowRunId(this.id, KEY);
  }

  protected override stored(): RunResult {
    const { store } = this.session;
    return this.resultOf(withLiveness(store, store.header(this.id) as BatchHeader));
  }

  private resultOf(batch: BatchHeader): RunResult {
    const closed = this.closed(batch);
    const sections = closed ? storedResult(this.session.store, closed) : resultOf(this.joined(batch));
    const { status, stopReason, error } = documentHeader(batch, closed);
    const others = sections.warnings.filter(({ code }) => !batch.warnings.some((known) => known.code === code));
    const { error: _, ...result } = sections;
    return withSuccess({
      ...result,
      id: this.id,
      status,
      stopReason,
      usage: batch.usage.calls < sections.usage.calls ? sections.usage : batch.usage,
      warnings: [...batch.warnings, ...others, ...missingRowWarnings(this.session.store, batch)],
      ...(batch.parked && { parked: batch.parked }),
      ...(error && { error }),
    });
  }

  /** The document's header, once it has been joined and checked. */
  private closed(batch: BatchHeader): RunHeader | null {
    return isFinished(batch.status) ? new RowStates(this.session.store, batch).ended(KEY) : null;
  }

  private joined(batch: BatchHeader): ReturnType<typeof joinDocument> {
    return joinDocument(this.session.store, batch, { key: KEY, sections: this.count() });
  }

  private count(): number {
    return new Manifest(this.session.store, this.id).identities()[0]?.sections ?? 0;
  }
}
