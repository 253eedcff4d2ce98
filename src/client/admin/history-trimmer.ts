import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { messageOf } from '../../core/errors.js';
import type { BatchHeader, RowKey } from '../../core/job/batch.js';
import type { KeepHistory } from '../../core/job/keep-history.js';
import { isFinished, type RunHeader } from '../../core/job/record.js';
import { readJsonFile, writeJsonFile } from '../../files/json-file.js';
import { gapsOf } from '../../store/gaps.js';
import { Manifest } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import { finalAccount } from '../../store/salvage.js';
import { inParallel } from '../../temporal/in-parallel.js';
import { latestExecution } from '../hosting/executions.js';
import { previousRunIdOf } from '../hosting/job-history.js';
import { withQueue } from '../review/open-queues.js';
import type { Session } from '../session.js';
import { deleteExecution, type ExecutionId } from './deletion.js';

/** Holds the batch's sequence and `keepHistory` once trimming is complete, so that it is not repeated. */
const TRIMMED = 'trimmed.json';
/** A row is flagged if it is unlike the others, so none is judged until this many have ended, or the batch has. */
const ROWS_TO_COMPARE = 50;
const LEAST_PAUSE_MS = 2000;

/** Deletes from Temporal the finished rows of a batch that the run store holds whole, and that are not to be kept. */
export class HistoryTrimmer {
  /** By id, the sequence at which each run was deleted. A run that goes on has a new execution to delete. */
  private readonly deleted = new Map<string, number>();
  private trimming?: Promise<void>;
  private nextAt = 0;
  private lastFault?: string;

  constructor(
    private readonly session: Session,
    private readonly id: string,
    private readonly keep: Exclude<KeepHistory, 'all'>,
  ) {}

  /** Trims in the background, for at most a tenth of the time. */
  keepUp(): void {
    const startedAt = performance.now();
    if (this.trimming || startedAt < this.nextAt) return;
    this.trimming = this.trimOrLog().then(() => {
      this.trimming = undefined;
      this.nextAt = startedAt + Math.max(LEAST_PAUSE_MS, 10 * (performance.now() - startedAt));
    });
  }

  async finish(): Promise<void> {
    await this.trimming;
    await this.trimOrLog();
  }

  /** Gives the executions that Temporal has been told to delete. */
  async trim(): Promise<ExecutionId[]> {
    const { store, jobs, connection } = this.session;
    const batch = await jobs.syncedBatch(this.id);
    const marker = { path: join(store.folderOf(this.id), TRIMMED), value: `${batch.sequence} ${this.keep}` };
    if (readJsonFile(marker.path) === marker.value) return [];
    const states = new RowStates(store, batch);
    const active = new Set(batch.active);
    // A batch must have heard of a row's end, or it would wait for ever.
    const isCounted = (key: RowKey, run: RunHeader): boolean =>
      isFinished(batch.status) || (batch.updatedAt > run.updatedAt && !active.has(key));
    const runs = (await this.unwantedRows(batch))
      .flatMap((key) => states.runKeys(key))
      .flatMap((key) => {
        const run = states.ended(key);
        return run && isCounted(key, run) && this.deleted.get(run.id) !== run.sequence ? run : [];
      });
    const { client } = await connection.open();
    const executions: ExecutionId[] = [];
    await inParallel(runs, async (run) => {
      const stored = await this.storedExecutions(client, run);
      if (!stored) return;
      for (const execution of stored) await deleteExecution(client, execution);
      executions.push(...stored);
      this.deleted.set(run.id, run.sequence);
    });
    if (isFinished(batch.status) && runs.every(({ id, sequence }) => this.deleted.get(id) === sequence))
      await writeJsonFile(marker.path, marker.value);
    return executions;
  }

  /** The batch's results do not depend on it. */
  private async trimOrLog(): Promise<void> {
    const { connection, setup } = this.session;
    await this.trim().catch((error) => {
      const fault = `The finished rows of ${this.id} stay in Temporal for now: ${messageOf(error)} Delete them later with "autoreason prune ${this.id} --keep-history ${this.keep}".`;
      if (fault !== this.lastFault && !connection.closed.aborted) setup.log(fault);
      this.lastFault = fault;
    });
  }

  private async unwantedRows(batch: BatchHeader): Promise<number[]> {
    if (this.keep === 'none') return new Manifest(this.session.store, batch.id).knownRows().map(({ key }) => key);
    const entries = await withQueue(this.session, batch, (queue) => queue.current(batch, true));
    const ended = entries.filter(({ row }) => row.hasEnded);
    if (!isFinished(batch.status) && ended.length < ROWS_TO_COMPARE) return [];
    return ended.filter(({ flags }) => flags.length === 0).map(({ row }) => row.input.key);
  }

  /** Oldest first, so that a kill leaves the rest to be found. Null unless the store has all that they hold. */
  private async storedExecutions(client: Client, run: RunHeader): Promise<ExecutionId[] | null> {
    const { store } = this.session;
    const { id, sequence } = run;
    const latest = await latestExecution(client, id);
    if (!latest) return [];
    if (latest.isOpen || latest.header.sequence > sequence || gapsOf(store, id)) return null;
    // The history of a run that was terminated may have answers that no checkpoint lists.
    if (!finalAccount(store, run)) return null;
    const executions: ExecutionId[] = [];
    for (
      let runId: string | undefined = latest.description.runId;
      runId;
      runId = await previousRunIdOf(client, id, runId)
    )
      executions.unshift({ workflowId: id, runId });
    return executions;
  }
}
