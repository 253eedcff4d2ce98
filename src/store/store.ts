import { existsSync, renameSync, rmSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../core/errors.js';
import type { BatchCheckpoint, Header } from '../core/job/batch.js';
import { jobIdOf } from '../core/job/ids.js';
import { type CallRecord, type Checkpoint, isFinished } from '../core/job/record.js';
import type { Decision } from '../core/review/decision.js';
import type { RunSpec } from '../core/settings/settings.js';
import { isDiskLow, lowDiskMessage } from '../files/disk.js';
import { readJsonFile, writeJsonFile } from '../files/json-file.js';
import { createDecision, decisionFiles, decisionPath } from './decisions.js';
import { createHeader, HEADER_FILE, readHeader, writeHeader } from './header-file.js';
import { hasSpec, labelOf, readCalls, readCheckpoint, readSpec, storedSequences } from './job-values.js';
import type { SentCall, UnbilledCall } from './log/entries.js';
import { readLog } from './log/reader.js';
import { appendSent, appendValue, closeLog, syncLog } from './log/writer.js';
import { fileName, namesIn } from './names.js';

export type AnyCheckpoint = Checkpoint | BatchCheckpoint;

const ENDING = 'ending.json';
const RELAUNCH = 'relaunch.json';

/**
 * The record of every job, in a folder that outlasts Temporal's retention and needs no server to read:
 *
 *     jobs/ID/job.json        the latest header
 *     jobs/ID/ending.json     a finished header, until Temporal confirms that the workflow has closed
 *     jobs/ID/relaunch.json   the sequence from which the job was last started again
 *     jobs/ID/log.jsonl       the input, the checkpoints, and every call that was sent or answered
 *     jobs/ID/decision-N.json a reviewer's decision
 *     jobs/ID/rows/KEY/       the same, for each row of a batch, and for each section of a row
 */
export class RunStore {
  constructor(private readonly home: string) {}

  folderOf(id: string): string {
    const [job = '', ...row] = id.split('/');
    return join(this.home, 'jobs', fileName(job), ...(row.length > 0 ? ['rows', fileName(row.join('/'))] : []));
  }

  /** For a checkpoint that is in history. Saving it again is harmless. The header goes last, so all it names exists. */
  async save(checkpoint: AnyCheckpoint, spec?: object): Promise<void> {
    await this.saveBody(checkpoint, spec);
    await this.saveHeader(checkpoint.header);
    this.dropEnd(checkpoint.header);
  }

  /**
   * For a checkpoint whose workflow task is not yet committed. An unfinished header follows from events that history
   * has already. A finished one does not, so it is kept aside until `confirmEnd`.
   */
  async saveUncommitted(checkpoint: AnyCheckpoint, spec?: object): Promise<void> {
    const { header } = checkpoint;
    await this.saveBody(checkpoint, spec);
    if (isFinished(header.status)) return writeHeader(this.endingOf(header.id), header);
    // A workflow task that failed after its last checkpoint may be tried again, and then go on instead of ending.
    rmSync(this.endingOf(header.id), { force: true });
    await this.saveHeader(header);
  }

  /** A checkpoint without its header. */
  async saveBody(checkpoint: AnyCheckpoint, spec?: object): Promise<void> {
    const { id, sequence, kind, status } = checkpoint.header;
    const folder = this.folderOf(id);
    if (spec) await this.saveSpec(id, spec);
    // A batch reports its counts thousands of times, and the header holds all of such a report.
    if (kind === 'batch' && !checkpoint.saved) return;
    appendValue(folder, { kind: 'checkpoint', number: sequence }, checkpoint);
    if (isFinished(status)) closeLog(folder);
    const decision = 'decision' in checkpoint && checkpoint.decision;
    await Promise.all([syncLog(folder), decision && writeJsonFile(decisionPath(folder, decision.number), decision)]);
  }

  hasUnconfirmedEnd(id: string): boolean {
    return existsSync(this.endingOf(id));
  }

  unconfirmedEnd(id: string): Header | null {
    return this.hasUnconfirmedEnd(id) ? readHeader(this.endingOf(id)) : null;
  }

  /** The ids of the jobs that have an unconfirmed end, without the rows of batches. */
  jobsWithUnconfirmedEnd(): string[] {
    return idsWithEnding(join(this.home, 'jobs'));
  }

  rowsWithUnconfirmedEnd(batchId: string): string[] {
    return idsWithEnding(join(this.folderOf(batchId), 'rows'));
  }

  /** Makes the unconfirmed end the job's header, if it is this one. */
  confirmEnd({ id, sequence }: Header): void {
    if (this.unconfirmedEnd(id)?.sequence !== sequence) return;
    try {
      renameSync(this.endingOf(id), join(this.folderOf(id), HEADER_FILE));
    } catch (error) {
      // Another process has confirmed it.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
  }

  /** Forgets the unconfirmed end, if it is this one. */
  dropEnd({ id, sequence }: Header): void {
    if (this.unconfirmedEnd(id)?.sequence === sequence) rmSync(this.endingOf(id), { force: true });
  }

  /** Kept apart from the header, which a worker may write at any time once the job is started again. */
  saveRelaunch({ id, sequence }: Header): Promise<void> {
    return writeJsonFile(join(this.folderOf(id), RELAUNCH), sequence);
  }

  /** Whether the job may have been started again from this header. Only Temporal knows until a worker records it. */
  mayBeRelaunched({ id, sequence }: Header): boolean {
    return readJsonFile(join(this.folderOf(id), RELAUNCH)) === sequence;
  }

  /** Records a job that has just been started, unless a worker has been quicker. */
  async open(header: Header, spec: object): Promise<void> {
    await this.saveSpec(header.id, spec);
    await createHeader(join(this.folderOf(header.id), HEADER_FILE), header);
  }

  saveHeader(header: Header): Promise<void> {
    return writeHeader(join(this.folderOf(header.id), HEADER_FILE), header);
  }

  /** Never overwrites the first spec: it is the job's input, whatever steering has changed since. */
  async saveSpec(id: string, spec: object): Promise<void> {
    if (!hasSpec(this.folderOf(id))) await this.replaceSpec(id, spec);
  }

  /** Only for a job that has not started. */
  async replaceSpec(id: string, spec: object): Promise<void> {
    appendValue(this.folderOf(id), { kind: 'spec', number: 0 }, spec);
    await syncLog(this.folderOf(id));
  }

  /** Frees an id, and keeps its record under `replaced/`. */
  async setAside({ id, startedAt }: Header): Promise<void> {
    await mkdir(join(this.home, 'replaced'), { recursive: true });
    await rename(this.folderOf(id), join(this.home, 'replaced', fileName(`${id}-${Date.parse(startedAt)}`)));
  }

  header(id: string): Header | null {
    return readHeader(join(this.folderOf(id), HEADER_FILE));
  }

  /** Of every job but the rows of batches. `onDamaged` gets the error of each that cannot be read. */
  headers(onDamaged: (error: unknown) => void): Header[] {
    const folder = join(this.home, 'jobs');
    return namesIn(folder).flatMap((name) => {
      try {
        return readHeader(join(folder, name, HEADER_FILE)) ?? [];
      } catch (error) {
        onDamaged(error);
        return [];
      }
    });
  }

  spec<Spec = RunSpec>(id: string): Spec {
    return readSpec<Spec>(this.folderOf(id)) ?? this.lacks(id, 'The input');
  }

  checkpoint<Kind extends AnyCheckpoint = Checkpoint>({ id, sequence }: Pick<Header, 'id' | 'sequence'>): Kind {
    return readCheckpoint<Kind>(this.folderOf(id), sequence) ?? this.lacks(id, `Checkpoint ${sequence}`);
  }

  checkpoints<Kind extends AnyCheckpoint = Checkpoint>({ id, sequence }: Header): Kind[] {
    return storedSequences(this.folderOf(id))
      .filter((number) => number <= sequence)
      .map((number) => this.checkpoint<Kind>({ id, sequence: number }));
  }

  /** Oldest first. */
  decisions(id: string): Decision[] {
    return this.decisionFiles(id).flatMap((path) => readJsonFile<Decision>(path) ?? []);
  }

  hasDecisions(id: string): boolean {
    return this.decisionFiles(id).length > 0;
  }

  /** False if another decision has taken its number. */
  addDecision(id: string, decision: Decision): Promise<boolean> {
    return createDecision(this.folderOf(id), decision);
  }

  saveCall(id: string, call: CallRecord): void {
    appendValue(this.folderOf(id), { kind: 'call', ...labelOf(call) }, call);
  }

  /** Throws if the disk is too full to be sure of holding an answer. */
  assertRoom(): void {
    if (isDiskLow(this.home)) throw new SetupError(lowDiskMessage(this.home));
  }

  saveSent(id: string, line: SentCall | UnbilledCall): void {
    appendSent(this.folderOf(id), line);
  }

  sentCalls(id: string): Map<number, SentCall> {
    return readLog(this.folderOf(id)).sent();
  }

  /** The ids of a batch's runs of which the store has anything at all. A row that has sections is no run. */
  rowIds(batchId: string): string[] {
    const keys = namesIn(join(this.folderOf(batchId), 'rows'));
    const sections = keys.filter((key) => /^\d+\.\d+$/.test(key));
    return (sections.length > 0 ? sections : keys).map((key) => `${batchId}/${key}`);
  }

  loggedCalls(id: string): Map<number, CallRecord> {
    return readCalls(this.folderOf(id));
  }

  /** Temporal deletes in the background, so this leaves a tombstone that tells Temporal's copy from a new job. */
  async prune({ id, startedAt }: Header): Promise<void> {
    await writeJsonFile(this.tombstoneOf(id), startedAt);
    await rm(this.folderOf(id), { recursive: true, force: true });
  }

  /** When the job that was last pruned under this id had started. */
  prunedStart(id: string): string | null {
    return readJsonFile(this.tombstoneOf(id));
  }

  /** Whether this header is of a pruned job, or of a pruned batch's row, that Temporal has not yet deleted. */
  wasPruned({ id, startedAt }: Header): boolean {
    const batchStart = jobIdOf(id) === id ? null : this.prunedStart(jobIdOf(id));
    return this.prunedStart(id) === startedAt || (batchStart !== null && !this.header(jobIdOf(id)));
  }

  private decisionFiles(id: string): string[] {
    return decisionFiles(this.folderOf(id), /\/\d+$/.test(id));
  }

  private endingOf(id: string): string {
    return join(this.folderOf(id), ENDING);
  }

  private tombstoneOf(id: string): string {
    return join(this.home, 'pruned', fileName(id));
  }

  private lacks(id: string, part: string): never {
    throw new SetupError(
      `${part} of ${id} is missing or damaged in ${this.folderOf(id)}. "autoreason export ${jobIdOf(id)}" mends it from Temporal, if that still has it. Otherwise restore the folder, or delete it.`,
    );
  }
}

function idsWithEnding(folder: string): string[] {
  return namesIn(folder)
    .map((name) => join(folder, name, ENDING))
    .filter((path) => existsSync(path))
    .flatMap((path) => readJsonFile<Header>(path)?.id ?? []);
}
