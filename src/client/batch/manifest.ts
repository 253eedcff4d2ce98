import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RowIdentity } from '../../core/job/batch.js';
import type { RowMatch } from '../../core/job/row-matching.js';
import { readJsonFile, writeJsonFile } from '../../files/json-file.js';
import { writeStreamed } from '../../files/output/streamed.js';
import type { Session } from '../session.js';
import type { Layout } from './input.js';

export interface HandedRow extends RowIdentity {
  page: number;
}

export interface StoredRow extends RowMatch {
  /** Absent on a machine that has never read the input. */
  cells?: Record<string, string>;
}

export interface InputFacts {
  layout: Layout;
  columns: string[];
  headers: string[];
  /** The input's absolute path. */
  path?: string;
  /** Where the output goes. */
  out?: string;
  rows: RowMatch[];
}

/** What a client knows of a batch's rows: its copy of the input, and which rows the workflow has been handed. */
export class Manifest {
  private readonly folder: string;

  constructor({ store }: Session, id: string) {
    this.folder = store.folderOf(id);
  }

  /** In the order in which they were handed over. */
  handed(): { pages: number; rows: HandedRow[] } {
    return readJsonFile(join(this.folder, 'handed.json')) ?? { pages: 0, rows: [] };
  }

  addPages(pages: number, rows: HandedRow[]): Promise<void> {
    const latest = new Map([...this.handed().rows, ...rows].map((row) => [row.key, row]));
    return writeJsonFile(join(this.folder, 'handed.json'), { pages, rows: [...latest.values()] });
  }

  input(): InputFacts | null {
    return readJsonFile(join(this.folder, 'input.json'));
  }

  /** The copy lets a batch go on, and write its output, after its input has been moved or edited. */
  async saveInput(facts: InputFacts, cellsOf: (index: number) => Record<string, string>): Promise<void> {
    function* lines(): Generator<string> {
      for (const [index, row] of facts.rows.entries()) yield `${JSON.stringify({ ...row, cells: cellsOf(index) })}\n`;
    }
    await writeJsonFile(join(this.folder, 'input.json'), facts);
    await writeStreamed(join(this.folder, 'input.jsonl'), lines());
  }

  /** In input order, without their cells. */
  identities(): RowMatch[] {
    const known = (): RowMatch[] => this.handed().rows.map((row) => ({ ...row, changed: false }));
    return this.input()?.rows ?? known().sort((a, b) => a.row - b.row);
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
