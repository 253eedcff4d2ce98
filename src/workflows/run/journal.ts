import { CancellationScope, setCurrentDetails, upsertMemo } from '@temporalio/workflow';
import type { CheckFailure } from '../../core/checks/schema.js';
import { uiDetails, uiPasses } from '../../core/display/temporal-ui.js';
import { type Abridged, abridge, DRAFT } from '../../core/job/abridged.js';
import { callActivityId } from '../../core/job/calls.js';
import { HEADER_MEMO } from '../../core/job/contract.js';
import { type Checkpoint, newEvent, type PassRecord, type RunEvent, type Status } from '../../core/job/record.js';
import { type Warning, withWarning } from '../../core/job/warnings.js';
import { MAX_PAYLOAD_BYTES, payloadBytes } from '../../core/limits.js';
import { local } from '../activities.js';
import { updateSearchAttributes } from '../search-attributes.js';
import type { RunState } from './state.js';

/** Enough to act on; the pass's record has them all. */
const FAILED_CHECKS_IN_HEADER = 20;

/** Gathers what happens in a run, and publishes it in checkpoints: to the store, to history and to the memo. */
export class Journal {
  private calls: number[] = [];
  private pass?: PassRecord;
  /** Texts that this execution's history has, and that the next checkpoint may repeat. */
  private readonly sources = new Map<string, string>();
  private saving: Promise<unknown> = Promise.resolve();
  private pendingSaves = 0;
  /** That of the latest checkpoint. */
  private status: Status = 'running';

  constructor(
    private readonly run: RunState,
    private events: RunEvent[] = [],
  ) {
    if (run.spec.draft !== undefined) this.sources.set(DRAFT, run.spec.draft);
    setCurrentDetails(uiDetails(run.header, uiPasses(run.header)));
  }

  get isSaving(): boolean {
    return this.pendingSaves > 0;
  }

  get hasUnsavedPass(): boolean {
    return this.pass !== undefined;
  }

  passEnded(record: PassRecord): void {
    this.pass = record;
  }

  get hasEvents(): boolean {
    return this.events.length > 0;
  }

  answered(callNumber: number, reply: string): void {
    this.calls.push(callNumber);
    this.sources.set(callActivityId(callNumber), reply);
  }

  event(type: RunEvent['type'], detail?: string): void {
    this.events.push(newEvent(type, this.run.progress.next, detail));
  }

  warn(warning: Warning | null): void {
    if (warning) this.run.header.warnings = withWarning(this.run.header.warnings, warning);
  }

  /** Checkpoints are saved in the order in which they are taken, and cancellation does not stop one. */
  checkpoint(parts: Pick<Checkpoint, 'evaluation' | 'saved' | 'decision'> = {}): Promise<Checkpoint> {
    const { header, progress, spec } = this.run;
    header.sequence++;
    header.updatedAt = new Date().toISOString();
    header.usage = progress.account.usage;
    header.maxPasses = spec.maxPasses;
    header.hasText = progress.best !== null;
    header.failedChecks = shortened(progress.best?.failures ?? []);
    const { task, draft, reference, prompts, ...settings } = spec;
    const checkpoint: Checkpoint = {
      header: { ...header },
      text: progress.best?.text ?? null,
      output: progress.output,
      ...(this.hasEvents && { settings }),
      pass: this.pass,
      calls: this.calls.splice(0),
      events: this.events.splice(0),
      ...parts,
    };
    if (payloadBytes(checkpoint) > MAX_PAYLOAD_BYTES) this.leaveOutDetail(checkpoint);
    const resumable = checkpoint.saved ? undefined : this.progressNow();
    const forHistory = this.abridged(checkpoint);
    const isNews = !this.run.row && header.status !== this.status;
    this.status = header.status;
    this.pass = undefined;
    this.pendingSaves++;
    const previous = this.saving;
    const saved = CancellationScope.nonCancellable(async () => {
      await previous;
      await local.saveCheckpoint(
        checkpoint,
        checkpoint.header.sequence === 1 ? spec : undefined,
        resumable,
        forHistory,
        isNews,
      );
      // Each memo costs the server a write to its index, and a row's passes can be read in the run store.
      if (
        !this.run.row ||
        (this.run.worker.lacksStore && !this.run.legacy) ||
        checkpoint.saved ||
        checkpoint.events.length > 0
      )
        upsertMemo({ [HEADER_MEMO]: checkpoint.header });
      if (!this.run.legacy) updateSearchAttributes(checkpoint.header, spec);
      setCurrentDetails(uiDetails(checkpoint.header, uiPasses(checkpoint.header)));
      this.pendingSaves--;
      return checkpoint;
    });
    this.saving = saved;
    return saved;
  }

  /** What history gets in place of the checkpoint. Undefined if it gets the whole. */
  private abridged(checkpoint: Checkpoint): Abridged<Checkpoint> | undefined {
    const { value, named } = abridge(checkpoint, this.sources);
    // What a pass's record does not repeat, no later one will.
    if (checkpoint.pass) for (const name of this.sources.keys()) if (!named.has(name)) this.sources.delete(name);
    // A client of release 1.0 knows no notes, and may be following the run that it began.
    if (this.run.legacy || !value.abridged) return undefined;
    // A person looks here for the result, and so does such a client.
    return checkpoint.header.status === 'running' ? value : { ...value, text: checkpoint.text };
  }

  /** A copy, since calls that end before the checkpoint is saved go on changing the original. */
  private progressNow(): Checkpoint['progress'] {
    const { best, output, ...progress } = this.run.progress;
    const { account, trail, guidance, unfinished } = progress;
    return {
      ...progress,
      account: { ...account },
      trail: [...trail],
      guidance: [...guidance],
      unfinished: { ...unfinished },
      elapsedMs: this.run.clock.elapsedMs,
    };
  }

  /** Temporal would refuse the checkpoint, and the workflow task would then fail for ever. */
  private leaveOutDetail(checkpoint: Checkpoint): void {
    const { pass, evaluation } = checkpoint;
    if (!pass && !evaluation) return;
    const message = `The candidates, notes and ballots of pass ${pass?.pass ?? this.run.progress.next - 1} are too large for its record. The export has them in its calls.`;
    this.warn({ code: 'detail-left-out', message });
    checkpoint.header.warnings = this.run.header.warnings;
    checkpoint.evaluation = evaluation && { ...evaluation, judges: [] };
    if (!pass) return;
    const { critique, candidates, judges, feedback, notes, ...summary } = pass;
    checkpoint.pass = { ...summary, notes: [{ title: 'Left out', text: message }] };
  }
}

function shortened(failures: CheckFailure[]): CheckFailure[] {
  const more = failures.length - FAILED_CHECKS_IN_HEADER;
  if (more <= 1) return failures;
  return [
    ...failures.slice(0, FAILED_CHECKS_IN_HEADER),
    { check: 'more', message: `And ${more} more; "show --pass N" lists all.` },
  ];
}
