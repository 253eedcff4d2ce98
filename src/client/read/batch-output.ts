import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { BatchHeader } from '../../core/job/batch.js';
import { isFinished } from '../../core/job/record.js';
import { writeJsonFile } from '../../files/json-file.js';
import { writingResults } from '../../files/output/destination.js';
import { type OutputRow, outputKind } from '../../files/output/rows.js';
import { type Layout, Manifest, type StoredRow } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import { FileSink } from '../output/file-sink.js';
import { FolderSink } from '../output/folder-sink.js';
import type { Sink } from '../output/sink.js';
import type { Session } from '../session.js';
import { markedResult } from './known-answers.js';

/** In the folder of each batch whose output has been recorded from its start. */
const RECORDED = 'recorded.json';

/** Writes a batch's results in input order: as they come, so that they can be read at once, and whole at the end. */
export class BatchOutput {
  private readonly store: RunStore;
  private readonly manifest: Manifest;
  private readonly sink: Sink;
  /** Null once it is known that the output cannot be written row by row. */
  private live?: { rows: AsyncGenerator<StoredRow>; next?: StoredRow; layout?: Layout } | null;

  constructor(
    { setup, store }: Pick<Session, 'setup' | 'store'>,
    private readonly id: string,
    private readonly path: string,
  ) {
    const kind = outputKind(path);
    this.store = store;
    this.manifest = new Manifest(store, id);
    this.sink =
      kind === 'folder'
        ? new FolderSink(setup, this.manifest, path, store.header(id)?.startedAt)
        : new FileSink(setup, this.manifest, { id, path, kind });
  }

  /** Records what an earlier release wrote here. It must come before the batch's input or results change. */
  async adopt(header: BatchHeader): Promise<void> {
    if (existsSync(join(this.store.folderOf(this.id), RECORDED))) return;
    const isOwn = resolve(this.path) === resolve(this.manifest.input()?.out ?? '/');
    await this.sink.adopt(() => outputRows(this.store, header), isOwn && isFinished(header.status));
  }

  /** Refuses a place where the results would do harm. With `overwrite`, the edits made so far will be replaced. */
  async prepare(overwrite = false): Promise<void> {
    await writingResults(this.path, this.remedy, async () => {
      await this.sink.assertSafe();
      if (overwrite) await this.sink.allowOverwrite();
    });
  }

  /** Refuses an output that could take no new result. */
  assertOpen(): Promise<void> {
    return this.sink.assertOpen();
  }

  /** Adds the rows that have ended, up to the first that is still to come. */
  async advance(states: RowStates, { hosting, jobs }: Pick<Session, 'hosting' | 'jobs'>): Promise<void> {
    if (this.live === undefined)
      this.live = (await this.sink.begin())
        ? { rows: this.manifest.rows(), layout: this.manifest.input()?.layout }
        : null;
    const { live } = this;
    while (live) {
      live.next ??= (await live.rows.next()).value;
      if (!live.next) return;
      await hosting.syncRows(states, [live.next.key]);
      if (states.isPending(live.next.key)) return;
      await jobs.closeDocuments(states, [live.next.key]);
      const row = { ...live.next, result: await markedResult(states, live.next, live.layout) };
      live.next = undefined;
      if (!(await this.sink.add(row))) return this.endLive();
    }
  }

  /** False if some result could not be delivered. The log then says why, and how to get it. */
  async finish(header: BatchHeader, isWanted?: (row: OutputRow) => boolean): Promise<boolean> {
    await this.endLive();
    const rows = (): AsyncGenerator<OutputRow> => outputRows(this.store, header);
    return writingResults(this.path, this.remedy, () =>
      isWanted ? this.sink.finishOnly(rows, isWanted) : this.sink.finish(rows),
    );
  }

  private get remedy(): string {
    return `autoreason show ${this.id} --out PATH`;
  }

  private async endLive(): Promise<void> {
    await this.live?.rows.return(undefined);
    this.live = undefined;
  }
}

/** Tells a new batch from one whose output an earlier release may have written. */
export function markRecorded(store: RunStore, id: string): Promise<void> {
  return writeJsonFile(join(store.folderOf(id), RECORDED), true);
}

/** Every row of the input, from the store. */
export async function* outputRows(store: RunStore, header: BatchHeader): AsyncGenerator<OutputRow> {
  const states = new RowStates(store, header);
  const manifest = new Manifest(store, header.id);
  const layout = manifest.input()?.layout;
  for await (const row of manifest.rows()) yield { ...row, result: await markedResult(states, row, layout) };
}
