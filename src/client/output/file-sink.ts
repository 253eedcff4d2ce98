import { OutputFile } from '../../files/output/output-file.js';
import type { LineFormat, OutputRow, TableInput } from '../../files/output/rows.js';
import { type FileKind, fileContent, liveFormat } from '../../files/output/table.js';
import { unrecordedFile } from '../../files/output/unrecorded.js';
import type { Manifest } from '../../store/manifest.js';
import type { Setup } from '../setup.js';
import { assertNotEdited, reportOutcome } from './edited-file.js';
import type { Rows, Sink } from './sink.js';

/** A batch's results as one table. */
export class FileSink implements Sink {
  private readonly file: OutputFile;
  private format?: LineFormat;

  constructor(
    private readonly setup: Pick<Setup, 'home' | 'log'>,
    private readonly manifest: Manifest,
    private readonly target: { id: string; path: string; kind: FileKind },
  ) {
    this.file = new OutputFile(setup.home, target.path);
  }

  adopt(rows: Rows, isWhole: boolean): Promise<void> {
    const { kind } = this.target;
    return this.file.adopt((current) =>
      unrecordedFile({ kind, input: this.manifest.tableInput(), isWhole }, rows(), current),
    );
  }

  allowOverwrite(): Promise<void> {
    return this.file.allowOverwrite();
  }

  async assertSafe(): Promise<void> {}

  assertOpen(): Promise<void> {
    return assertNotEdited(this.file);
  }

  async begin(): Promise<boolean> {
    this.format = liveFormat(this.target.kind, this.manifest.tableInput());
    return this.format !== undefined && ['written', 'unchanged'].includes(await this.file.write([this.format.head]));
  }

  add(row: OutputRow): Promise<boolean> {
    return this.file.append(this.format?.line(row) ?? '');
  }

  finish(rows: Rows): Promise<boolean> {
    return this.write(this.manifest.tableInput(), rows);
  }

  /** A workbook is a new one, because the formulas and charts of the input's would break if rows were taken out. */
  finishOnly(rows: Rows, isWanted: (row: OutputRow) => boolean): Promise<boolean> {
    const { workbook, ...table } = this.manifest.tableInput();
    return this.write(table, async function* () {
      for await (const { sheetRow, ...row } of rows()) if (isWanted(row)) yield row;
    });
  }

  private async write(input: TableInput, rows: Rows): Promise<boolean> {
    const { id, path, kind } = this.target;
    return reportOutcome(await this.file.write(fileContent(kind, input, rows)), path, id, this.setup.log);
  }
}
