import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { BatchHeader } from '../../core/job/batch.js';
import { removeAbandonedWrites, writeAtomically } from '../../files/atomic.js';
import { writingResults } from '../../files/output/destination.js';
import {
  fileNamer,
  JSON_LINES,
  type LineFormat,
  type OutputRow,
  outputKind,
  tableFormat,
} from '../../files/output/rows.js';
import { writeStreamed } from '../../files/output/streamed.js';
import { Manifest, type StoredRow } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import type { Hosting } from '../hosting/hosting.js';

/** Writes a batch's results in input order: as they come, so that they can be read at once, and whole at the end. */
export class BatchOutput {
  private readonly manifest: Manifest;
  /** Absent for a folder. */
  private readonly format?: LineFormat;
  private live?: { rows: AsyncGenerator<StoredRow>; next?: StoredRow; name: ReturnType<typeof fileNamer> };

  constructor(
    private readonly store: RunStore,
    private readonly id: string,
    private readonly path: string,
  ) {
    this.manifest = new Manifest(store, id);
    const kind = outputKind(path);
    const columns = this.manifest.input() ?? { columns: [], headers: [] };
    if (kind !== 'folder') this.format = kind === 'jsonl' ? JSON_LINES : tableFormat(kind, columns);
  }

  /** Adds the rows that have ended, up to the first that is still to come. */
  async advance(states: RowStates, hosting: Hosting): Promise<void> {
    if (!this.live) {
      this.live = { rows: this.manifest.rows(), name: fileNamer() };
      await (this.format ? writeStreamed(this.path, [this.format.head]) : mkdir(this.path, { recursive: true }));
    }
    const { live } = this;
    for (;;) {
      live.next ??= (await live.rows.next()).value;
      if (!live.next) return;
      await hosting.syncRows(states, [live.next.key]);
      if (states.isPending(live.next.key)) return;
      const row = { ...live.next, result: states.result(live.next) };
      live.next = undefined;
      await (this.format ? appendFile(this.path, this.format.line(row)) : this.writeFile(row, live.name(row)));
    }
  }

  async finish(header: BatchHeader): Promise<void> {
    await this.live?.rows.return(undefined);
    await writingResults(this.path, `autoreason show ${this.id} --out PATH`, () => this.writeWhole(header));
  }

  private async writeWhole(header: BatchHeader): Promise<void> {
    const { format } = this;
    if (format) return writeStreamed(this.path, this.lines(format, header));
    await mkdir(this.path, { recursive: true });
    removeAbandonedWrites(this.path);
    const name = fileNamer();
    for await (const row of outputRows(this.store, header)) await this.writeFile(row, name(row));
  }

  private async *lines(format: LineFormat, header: BatchHeader): AsyncGenerator<string> {
    // Excel reads UTF-8 only after a byte-order mark, which breaks some scripts, so only non-ASCII output gets one.
    if (format.head && (await this.exceedsAscii(format, header))) yield '\ufeff';
    yield format.head;
    for await (const row of outputRows(this.store, header)) yield format.line(row);
  }

  private async exceedsAscii(format: LineFormat, header: BatchHeader): Promise<boolean> {
    for await (const row of outputRows(this.store, header)) {
      if (/[\u0080-\uffff]/.test(format.head + format.line(row))) return true;
    }
    return false;
  }

  private async writeFile({ result }: OutputRow, name: string): Promise<void> {
    if (typeof result?.text === 'string') await writeAtomically(join(this.path, name), `${result.text}\n`);
  }
}

/** Every row of the input, from the store. */
export async function* outputRows(store: RunStore, header: BatchHeader): AsyncGenerator<OutputRow> {
  const states = new RowStates(store, header);
  for await (const row of new Manifest(store, header.id).rows()) yield { ...row, result: states.result(row) };
}
