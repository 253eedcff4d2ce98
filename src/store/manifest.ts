import { createReadStream, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { BatchSpec, RowIdentity, RowKey } from '../core/job/batch.js';
import type { KeepHistory } from '../core/job/keep-history.js';
import type { KnownRow, RowMatch } from '../core/job/row-matching.js';
import { rowOf } from '../core/job/sections.js';
import { readJsonFile, writeJsonFile } from '../files/json-file.js';
import { LastRead } from '../files/last-read.js';
import type { TableInput } from '../files/output/rows.js';
import { writeStreamed } from '../files/output/streamed.js';
import type { Row, SheetPlace } from '../files/table/table.js';
import type { RunStore } from './store.js';

/** The settings that a column of the same name fills. */
export const CELL_SETTINGS = ['draft', 'answer', 'tests'] as const;

/** How a row's cells become its settings. */
export interface Layout {
  template: string;
  /** Settings, each with the column that fills it. */
  columns: Partial<Record<(typeof CELL_SETTINGS)[number], string>>;
  /** The column of known answers, against which the results are marked. */
  answerColumn?: string;
}

/** A row that has been uploaded to the batch's queue. */
export interface QueuedRow extends RowIdentity {
  page: number;
}

export interface StoredRow extends RowMatch, Pick<Row, 'sheetRow' | 'source'> {
  /** Absent on a machine that has never read the input. */
  cells?: Record<string, string>;
  /** Where its spec differs from the batch's first one. Present if the template's settings take from columns. */
  settings?: Partial<BatchSpec>;
}

export interface StoredInput {
  layout: Layout;
  columns: string[];
  headers: string[];
  /** Present if the input is a workbook, of which the store has a copy. */
  workbook?: SheetPlace;
  /** The input's absolute path. */
  path?: string;
  /** Where the output goes. */
  out?: string;
  keepHistory?: KeepHistory;
  rows: RowMatch[];
}

const QUEUED_FILE = 'handed.json';
const WORKBOOK_FILE = 'input.xlsx';

// A decision on one row looks it up several times, and each of these files lists every row.
const lastQueued = new LastRead<ReadonlyMap<RowKey, QueuedRow>>();
const lastIdentities = new LastRead<ReadonlyMap<number, RowMatch>>();

/** What a client knows of a batch's rows: its copy of the input, and which rows have been queued. */
export class Manifest {
  private readonly folder: string;

  constructor(store: RunStore, id: string) {
    this.folder = store.folderOf(id);
  }

  /** The files that `identities` and `queued` read. */
  paths(): string[] {
    return ['input.json', QUEUED_FILE].map((name) => join(this.folder, name));
  }

  /** The number of pages uploaded, and their rows in the order of upload. */
  queued(): { pages: number; rows: QueuedRow[] } {
    return readJsonFile(join(this.folder, QUEUED_FILE)) ?? { pages: 0, rows: [] };
  }

  queuedByKey(): ReadonlyMap<RowKey, QueuedRow> {
    return lastQueued.of(join(this.folder, QUEUED_FILE), () => byKey(this.queued().rows));
  }

  /** The rows that have been queued. One that has sections is known by the last of them to be queued. */
  knownRows(): KnownRow[] {
    const known = new Map<number, KnownRow & { page: number }>();
    for (const run of this.queued().rows) {
      const key = rowOf(run.key);
      if (run.page >= (known.get(key)?.page ?? 0)) known.set(key, { ...run, key });
    }
    return [...known.values()];
  }

  addPages(pages: number, rows: QueuedRow[]): Promise<void> {
    const latest = new Map([...this.queued().rows, ...rows].map((row) => [row.key, row]));
    return writeJsonFile(join(this.folder, QUEUED_FILE), { pages, rows: [...latest.values()] });
  }

  input(): StoredInput | null {
    return readJsonFile(join(this.folder, 'input.json'));
  }

  async inputFiles(): Promise<string[]> {
    const path = this.input()?.path;
    if (path === undefined) return [];
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const files: string[] = [];
    for await (const { cells } of this.rows()) if (cells?.file) files.push(join(path, cells.file));
    return files;
  }

  /** The copy lets a batch continue, and write its output, after its input has been moved or edited. */
  async saveInput(
    input: StoredInput,
    contents: (Row & Pick<StoredRow, 'settings'>)[],
    workbook?: Buffer,
  ): Promise<void> {
    function* lines(): Generator<string> {
      for (const [index, row] of input.rows.entries()) {
        const { cells = {}, sheetRow, source, settings } = contents[index] ?? {};
        yield `${JSON.stringify({ ...row, cells, sheetRow, source, settings })}\n`;
      }
    }
    await writeJsonFile(join(this.folder, 'input.json'), input);
    await writeStreamed(join(this.folder, 'input.jsonl'), lines());
    if (workbook) await writeStreamed(join(this.folder, WORKBOOK_FILE), [workbook]);
  }

  tableInput(): TableInput {
    const { columns = [], headers = [], workbook } = this.input() ?? {};
    return { columns, headers, workbook: workbook && { ...workbook, path: join(this.folder, WORKBOOK_FILE) } };
  }

  /** In input order, without their cells. */
  identities(): RowMatch[] {
    const known = (): RowMatch[] => this.knownRows().map((row) => ({ ...row, changed: false }));
    return this.input()?.rows ?? known().sort((a, b) => a.row - b.row);
  }

  identityOf(key: number): RowMatch | undefined {
    return lastIdentities.of(join(this.folder, 'input.json'), () => byKey(this.identities())).get(key);
  }

  /** The rows' keys, in input order. */
  keys(): number[] {
    return this.identities().map(({ key }) => key);
  }

  /** In input order, one at a time, since together they may not fit in memory. */
  async *rows(): AsyncGenerator<StoredRow> {
    const path = join(this.folder, 'input.jsonl');
    if (!existsSync(path)) return yield* this.identities();
    const input = createReadStream(path);
    try {
      let partial = '';
      for await (const chunk of input.setEncoding('utf8')) {
        const lines = (partial + chunk).split('\n');
        partial = lines.pop() ?? '';
        for (const line of lines) yield JSON.parse(line);
      }
    } finally {
      input.destroy();
    }
  }
}

function byKey<Keyed extends { key: RowKey }>(rows: Keyed[]): Map<Keyed['key'], Keyed> {
  return new Map(rows.map((row) => [row.key, row]));
}
