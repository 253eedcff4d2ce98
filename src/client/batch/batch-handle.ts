import { InputError } from '../../core/errors.js';
import type { BatchCheckpoint, BatchHeader, BatchSpec } from '../../core/job/batch.js';
import type { BatchRecord, BatchResult, RowResult } from '../../core/job/export.js';
import { rowRunId } from '../../core/job/ids.js';
import { FORMAT, isFinished, type RunHeader } from '../../core/job/record.js';
import { usesCluster } from '../../files/folders.js';
import { withLock } from '../../files/lock.js';
import { type Continuation, Job, type ResumeOptions } from '../job.js';
import { runRecord } from '../records.js';
import type { JobUpdate } from '../watching.js';
import type { PilotForecast } from './forecast.js';
import type { Selection } from './hand-over.js';
import { Manifest } from './manifest.js';
import { learnPages, RowStates, rowSucceeded } from './rows.js';

export interface BatchResumeOptions extends ResumeOptions {
  /** Try the failed rows again. Default: only if the batch has finished, or they are why it parked. */
  retryFailed?: boolean;
  /** Try only these rows again, by the number after the slash in their run ids. */
  rows?: number[];
}

/** Which rows a batch is to run as it goes on. */
export interface BatchContinuation extends Continuation {
  selection?: Selection;
  concurrency?: number;
}

/** Rows that the batch cut short, and those that further passes or guidance may help. */
export function wasCutShort({ stopReason, failedChecks }: RunHeader, { extension, guidance }: Continuation): boolean {
  const hasMorePasses = extension?.passes !== undefined || extension?.maxPasses !== undefined;
  const wantsMore = stopReason === 'max-passes' || failedChecks.length > 0 || guidance !== undefined;
  return stopReason === 'budget' || stopReason === 'stopped' || (hasMorePasses && wantsMore);
}

export class BatchHandle extends Job<BatchHeader, BatchResult> {
  readonly kind = 'batch';

  async current(): Promise<BatchResult> {
    return this.resultOf(await this.synced());
  }

  /** As for a run, and it keeps the batch's output, if it has one, up to date meanwhile. */
  override async result(onUpdate?: (update: JobUpdate<BatchHeader>) => void): Promise<BatchResult> {
    const { session, id } = this;
    const out = this.outputPath();
    const { BatchOutput } = await import('./output.js');
    const output = out === undefined ? undefined : new BatchOutput(session, id, out);
    let states: RowStates | undefined;
    let written = -1;
    for await (const update of this.watch()) {
      onUpdate?.(update);
      const { header } = update;
      // Only the holder of the job's lock, or a fleet's client, writes as rows end: two writers would interleave.
      const isWriter = session.hosts.has(id) || usesCluster(session.env);
      if (!output || !isWriter || header.sequence === written || header.status !== 'running') continue;
      states ??= new RowStates(session, header);
      written = header.sequence;
      await output.advance(states).catch((error) => session.log(`The output is behind: ${error.message}`));
    }
    const header = session.closed.aborted ? this.storedHeader() : await this.synced();
    await output?.finish(header);
    return this.resultOf(header);
  }

  /** The file or folder that the rows were last read from. */
  inputPath(): string | undefined {
    return new Manifest(this.session, this.id).input()?.path;
  }

  /** Where `result` writes, if the batch was started with `out`. */
  outputPath(): string | undefined {
    return new Manifest(this.session, this.id).input()?.out;
  }

  /** The rows that have ended, in input order. */
  async *rows(): AsyncGenerator<RowResult> {
    const { outputRows } = await import('./output.js');
    for await (const { result } of outputRows(this.session, await this.synced())) if (result) yield result;
  }

  /** What the rows that have not run are likely to take, as after a pilot. Null until one has ended. */
  async forecastRest(): Promise<PilotForecast | null> {
    const [{ forecastRest }, { slowestRequestLimit }] = await Promise.all([
      import('./forecast.js'),
      import('../hosting.js'),
    ]);
    const header = await this.synced();
    return forecastRest(this.session, header, await slowestRequestLimit(this.session, this.id));
  }

  /** Writes the results so far as JSON Lines, CSV, TSV or a folder, by the path's extension. */
  async writeTo(path: string): Promise<void> {
    const [{ BatchOutput }, { assertRowOutput }] = await Promise.all([
      import('./output.js'),
      import('../../files/output/rows.js'),
    ]);
    assertRowOutput(path, [this.inputPath()]);
    await new BatchOutput(this.session, this.id, path).finish(await this.synced());
  }

  /** The audit record. Its runs come one at a time, since together they may not fit in memory. */
  async record(): Promise<Omit<BatchRecord, 'runs'> & { runs: Iterable<BatchRecord['runs'][number]> }> {
    const { session, id } = this;
    const header = await this.synced();
    function* runs(): Generator<BatchRecord['runs'][number]> {
      for (const { key, row, id: rowId } of new Manifest(session, id).identities()) {
        const run = session.store.header(rowRunId(id, key)) as RunHeader | null;
        if (run) yield { row, rowId, ...runRecord(session, session.withLiveness(run)) };
      }
    }
    return {
      format: FORMAT,
      ...this.resultOf(header),
      startedAt: header.startedAt,
      updatedAt: header.updatedAt,
      spec: session.store.spec<BatchSpec>(id),
      events: session.store.checkpoints<BatchCheckpoint>(header).flatMap(({ events }) => events),
      runs: { [Symbol.iterator]: runs },
    };
  }

  /** As for a run. A finished batch goes on with its failed rows, and with those that it never reached. */
  override async resume({ detach, retryFailed, rows, ...models }: BatchResumeOptions = {}): Promise<void> {
    const { resumptionFor } = await import('../steering.js');
    const header = await this.header();
    const known = new Set(new Manifest(this.session, this.id).identities().map(({ key }) => key));
    const unknown = rows?.find((key) => !known.has(key) && !usesCluster(this.session.env));
    if (unknown !== undefined)
      throw new InputError(`${this.id} has no row ${unknown}. Its output lists each row's runId.`);
    const retries =
      retryFailed ?? (isFinished(header.status) || ['replies', 'context'].includes(header.parked?.cause ?? ''));
    const hasBudget = header.stopReason !== 'budget';
    const selection: Selection = {
      fresh: (key) => (rows ? rows.includes(key) : hasBudget && leftRowsUnrun(header)),
      again: (key, run) =>
        (!rows || rows.includes(key)) &&
        (run.status === 'failed' ? retries || rows !== undefined : hasBudget && wasCutShort(run, {})),
    };
    const continuation: BatchContinuation = {
      resumption: await resumptionFor(this.session, header, models),
      selection,
    };
    await this.goOn(header, continuation, detach);
  }

  /** @internal */
  override async goOn(header: BatchHeader, continuation: BatchContinuation, detach = false): Promise<void> {
    const { session, id } = this;
    const [{ addToOpenBatch, uploadRows }, { serveJob, steerOpenJob }] = await Promise.all([
      import('./hand-over.js'),
      import('../steering.js'),
    ]);
    const goesOn = await withLock(`${session.lockOf(id)}.rows`, async () => {
      const steeredAt = await steerOpenJob(session, header, continuation);
      if (steeredAt !== null) {
        const open = await this.withPages();
        const { end, rows } = await uploadRows(session, open, selectionOf(open, continuation), continuation);
        const concurrency = continuation.concurrency ?? open.concurrency;
        this.steeredAt = steeredAt;
        const isUnchanged = end === open.queue.end && concurrency === open.concurrency;
        if (isUnchanged || (await addToOpenBatch(session, open, { end, total: rows.total, concurrency }))) return true;
      }
      // If it finished amid the steering, it has taken in the extension and the guidance already.
      return this.continueFinished(
        await this.withPages(),
        steeredAt === null ? continuation : { ...continuation, extension: undefined, guidance: undefined },
      );
    });
    if (goesOn) await serveJob(session, header, detach);
  }

  protected async continueFinished(header: BatchHeader, continuation: BatchContinuation): Promise<boolean> {
    const { launchBatch, uploadRows } = await import('./hand-over.js');
    // If Temporal has lost the workflow, nothing is queued any more, whatever the store last heard.
    const ended: BatchHeader = {
      ...header,
      status: 'completed',
      concurrency: continuation.concurrency ?? header.concurrency,
    };
    const uploaded = await uploadRows(this.session, ended, selectionOf(ended, continuation), continuation);
    if (uploaded.end === header.queue.end) return false;
    await launchBatch(this.session, ended, uploaded, continuation);
    this.steeredAt = header.sequence;
    return true;
  }

  protected stored(): BatchResult {
    return this.resultOf(this.storedHeader());
  }

  private storedHeader(): BatchHeader {
    return this.session.withLiveness(this.session.store.header(this.id) as BatchHeader);
  }

  private async withPages(): Promise<BatchHeader> {
    const header = await this.header();
    await learnPages(this.session, header);
    const end = Math.max(header.queue.end, new Manifest(this.session, this.id).handed().pages);
    return { ...header, queue: { ...header.queue, end } };
  }

  /** The header, once the store has every row that has ended. */
  private async synced(): Promise<BatchHeader> {
    if (!usesCluster(this.session.env)) return this.header();
    const header = await this.withPages();
    await new RowStates(this.session, header).fetch(
      new Manifest(this.session, this.id).identities().map(({ key }) => key),
    );
    return header;
  }

  private resultOf(header: BatchHeader): BatchResult {
    const { id, strategy, status, stopReason, usage, warnings, parked, error } = header;
    const states = new RowStates(this.session, header);
    const identities = new Manifest(this.session, id).identities();
    const runs = identities.flatMap(({ key }) => states.ended(key) ?? []);
    const ended = runs.map(rowSucceeded);
    const succeeded = ended.filter(Boolean).length;
    const rows = { total: identities.length, succeeded, failed: ended.length - succeeded };
    const cut = runs.filter((run) => rowSucceeded(run) && wasCutShort(run, {})).length;
    const cutShort = {
      code: 'cut-short',
      message: `${cut} of the rows were cut short, and have only their best draft so far.`,
    };
    return {
      kind: 'batch',
      id,
      strategy,
      status,
      stopReason,
      rows,
      usage,
      warnings: cut > 0 ? [...warnings, cutShort] : warnings,
      ...(parked && { parked }),
      ...(error && { error }),
    };
  }
}

/** A batch that ended as done has unrun rows only by choice, as after a pilot. */
function leftRowsUnrun({ status, stopReason }: BatchHeader): boolean {
  return isFinished(status) && stopReason !== 'done';
}

function selectionOf(header: BatchHeader, continuation: BatchContinuation): Selection {
  return (
    continuation.selection ?? {
      fresh: () => leftRowsUnrun(header),
      again: (_, run) => wasCutShort(run, continuation),
    }
  );
}
