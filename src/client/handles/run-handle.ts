import { InputError } from '../../core/errors.js';
import type { RunRecord } from '../../core/job/export.js';
import { isFinished, type RunHeader, type RunResult } from '../../core/job/record.js';
import { rowOf } from '../../core/job/sections.js';
import type { Decision } from '../../core/review/decision.js';
import type { ReviewStatus } from '../../store/review-status.js';
import { runRecord, storedResult } from '../../store/run-record.js';
import { LOST } from '../../store/salvage.js';
import { withLiveness } from '../hosting/own-queue.js';
import { Spend } from '../read/spend.js';
import type { WatchOptions } from '../read/watch.js';
import type { AcceptOptions, DecisionOptions, SendBackOptions } from '../review/options.js';
import type { Continuation } from '../steer/continuation.js';
import { Job, resultOptions, type Waiting } from './job.js';

export class RunHandle extends Job<RunHeader, RunResult> {
  readonly kind = 'run';
  /** Set once this handle has sent a row back. */
  private untilRefined?: (options: WatchOptions) => Promise<unknown>;

  async current(): Promise<RunResult> {
    return storedResult(this.session.store, await new Spend(this.session).of(await this.header()));
  }

  /** The whole audit record: every pass, call, prompt, reply, ballot and intervention. */
  async record(): Promise<RunRecord> {
    const header = await this.header();
    await this.session.jobs.mendRecords([this.id]);
    const record = runRecord(this.session.store, header);
    return isFinished(header.status) ? record : { ...record, spent: (await new Spend(this.session).of(header)).usage };
  }

  override async result(waiting?: Waiting<RunHeader>): Promise<RunResult> {
    if (!this.untilRefined) return super.result(waiting);
    const { signal, throughParks } = resultOptions(waiting);
    await this.untilRefined({ signal, throughParks });
    if (this.session.connection.closed.aborted) return this.stored();
    // Reading the status fetches the row's new record, and joins its sections.
    await this.reviewStatus();
    return this.current();
  }

  /** Where the run stands in review, with all its decisions. */
  async reviewStatus(): Promise<ReviewStatus> {
    return (await (await import('../review/subject.js')).subjectOf(this.session, this.recordId)).status;
  }

  /** Accepts the result, or an edit of it. A run that awaits review ends at once. */
  accept(options: AcceptOptions = {}): Promise<Decision> {
    return this.decide('accepted', options);
  }

  reject({ by, note, ifVersion }: DecisionOptions = {}): Promise<Decision> {
    return this.decide('rejected', { by, note, ifVersion });
  }

  /** Has this run alone refined further under the note, within its job's budget. `result` waits for it. */
  sendBack({ by, note, ifVersion, passes, detach }: SendBackOptions): Promise<Decision> {
    return this.decide('sent-back', { by, note, ifVersion, passes, detach });
  }

  /** Takes back the latest decision, so that the one before it stands. The record keeps both. */
  undo({ by, note, ifVersion }: DecisionOptions = {}): Promise<Decision> {
    return this.decide('undone', { by, note, ifVersion });
  }

  /** The id under which the store has the run's result. */
  protected get recordId(): string {
    return this.id;
  }

  private async decide(
    verdict: Decision['decision'],
    options: AcceptOptions & Partial<SendBackOptions>,
  ): Promise<Decision> {
    const { session } = this;
    const [{ assertCurrent, subjectOf }, { record, requestFor }] = await Promise.all([
      import('../review/subject.js'),
      import('../review/decide.js'),
    ]);
    const subject = await subjectOf(session, this.recordId);
    const { header, batch } = subject;
    assertCurrent(session.store, subject);
    const request = await requestFor(session, subject, verdict, options);
    if (verdict === 'sent-back') (await import('../review/send-back.js')).assertCanGoOn(session, subject, options);
    const spec = session.store.spec(header.id);
    if (spec.approval) {
      this.steeredAt = header.sequence;
      return (await import('../review/approval.js')).signalDecision(session, subject, request, options.detach);
    }
    const decision = await record(session, subject, request);
    if (verdict !== 'sent-back') return decision;
    if (batch) {
      const handle = new (await import('./batch-handle.js')).BatchHandle(session, batch.id);
      const isAlone = await handle.queueSentBack(options.detach);
      this.untilRefined = (waiting) =>
        isAlone ? handle.result(waiting) : handle.untilRowEnds(rowOf(header.id.slice(batch.id.length + 1)), waiting);
    } else {
      const { passesFor } = await import('../../core/review/request.js');
      await this.extend({ passes: passesFor(request, spec.maxPasses), guidance: request.note, detach: options.detach });
    }
    return decision;
  }

  protected stored(): RunResult {
    const { store } = this.session;
    return storedResult(store, withLiveness(store, store.header(this.id) as RunHeader));
  }

  /** @internal */
  async continueWith(header: RunHeader, continuation: Continuation, detach = false): Promise<void> {
    const [batch, key] = this.id.split('/');
    if (key !== undefined && this.session.store.header(batch ?? '')?.kind === 'batch') {
      throw new InputError(
        key.includes('.')
          ? `${this.id} is a section, and spends the budget of ${batch}. Extend or resume that.`
          : `${this.id} is a row, and spends its batch's budget. Extend ${batch}, or resume it with rows: [${key}].`,
      );
    }
    const isDone = ({ status }: RunHeader): boolean =>
      ['completed', 'awaiting-review'].includes(status) && !continuation.extension;
    if (isDone(header) && header.status === 'completed') return;
    const [{ steerOpenJob }, { relaunchRun }, { ensureWorker }, { closeIfLost }] = await Promise.all([
      import('../steer/signals.js'),
      import('../steer/continue-run.js'),
      import('../steer/launch.js'),
      import('../steer/lost-job.js'),
    ]);
    let steeredAt = await steerOpenJob(this.session, header, continuation);
    if (steeredAt !== null && isDone(header)) return;
    if (steeredAt === null) {
      await closeIfLost(this.session, this.id, LOST);
      const finished = await this.header();
      if (isDone(finished)) return;
      await relaunchRun(this.session, finished, continuation);
      steeredAt = finished.sequence;
    }
    this.steeredAt = steeredAt;
    await ensureWorker(this.session, header, detach);
  }
}
