import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { NOT_REVISED } from '../../core/advice/outcome-warnings.js';
import { reasonsToLook } from '../../core/job/attention.js';
import { excerpt } from '../../core/text/quoting.js';
import { removeAbandonedWrites } from '../../files/atomic.js';
import { fileNamer, REPORT_NAME } from '../../files/output/file-names.js';
import { type FolderOutcome, OutputFolder } from '../../files/output/output-folder.js';
import type { OutputRow } from '../../files/output/rows.js';
import { unrecordedFolder } from '../../files/output/unrecorded.js';
import { type Encoded, encodeLike } from '../../files/source.js';
import type { Manifest } from '../../store/manifest.js';
import type { Setup } from '../setup.js';
import type { Rows, Sink } from './sink.js';

const FILES_NAMED = 20;
const REASON_LENGTH = 300;

/** A batch's results as a file for each row, and a report while some row needs a look. */
export class FolderSink implements Sink {
  private readonly folder: OutputFolder;
  /** Whether a row's file is its draft. The result of a file that is only a task is not saved as that file was. */
  private readonly hasDrafts: boolean;
  private liveName = fileNamer();

  constructor(
    private readonly setup: Pick<Setup, 'home' | 'log'>,
    private readonly manifest: Manifest,
    private readonly path: string,
    startedAt?: string,
  ) {
    this.folder = new OutputFolder(setup.home, path, startedAt === undefined ? undefined : Date.parse(startedAt));
    this.hasDrafts = manifest.input()?.layout.columns.draft === 'text';
  }

  adopt(rows: Rows, isWhole: boolean): Promise<void> {
    return this.folder.adopt(() => unrecordedFolder(rows(), isWhole));
  }

  async allowOverwrite(): Promise<void> {
    const nameOf = fileNamer();
    const names = [REPORT_NAME];
    for await (const row of this.manifest.rows()) names.push(nameOf(row));
    await this.folder.allowOverwrite(names);
  }

  async assertSafe(): Promise<void> {
    const names: string[] = [];
    for await (const { source } of this.manifest.rows()) {
      if (source?.path === undefined) return;
      names.push(source.path);
    }
    const input = this.manifest.input()?.path;
    if (input !== undefined) this.folder.assertMirrors(input, names);
  }

  async assertOpen(): Promise<void> {}

  async begin(): Promise<boolean> {
    this.liveName = fileNamer();
    await this.folder.create();
    return true;
  }

  async add(row: OutputRow): Promise<boolean> {
    await this.write(row, this.liveName(row));
    return true;
  }

  async finish(rows: Rows): Promise<boolean> {
    await this.folder.create();
    const nameOf = fileNamer();
    const folders = new Set([this.path]);
    const left: { name: string; outcome: FolderOutcome }[] = [];
    const looks: string[] = [];
    const unrevised: string[] = [];
    for await (const row of rows()) {
      const name = nameOf(row);
      const { outcome, warning } = await this.write(row, name);
      if (outcome === 'written' || outcome === 'unchanged') folders.add(dirname(join(this.path, name)));
      else if (outcome) left.push({ name, outcome });
      const warnings = row.result?.warnings.filter(({ code }) => code !== NOT_REVISED) ?? [];
      if (row.result && warnings.length < row.result.warnings.length) unrevised.push(name);
      const reasons = [
        ...(row.result ? reasonsToLook({ ...row.result, warnings }) : []),
        ...(warning ? [warning] : []),
      ];
      if (reasons.length > 0) looks.push(`${name}: ${reasons.map((one) => excerpt(one, REASON_LENGTH)).join(' ')}`);
    }
    for (const folder of folders) if (existsSync(folder)) removeAbandonedWrites(folder);
    const report = await this.writeReport(looks);
    if (report === 'edited') left.push({ name: REPORT_NAME, outcome: report });

    const namesOf = (wanted: FolderOutcome): string[] =>
      left.filter(({ outcome }) => outcome === wanted).map(({ name }) => name);
    this.list(
      `Edited in ${this.path} since they were written, and kept (--overwrite replaces them):`,
      namesOf('edited'),
    );
    this.list(`Deleted from ${this.path}, and not written again (--overwrite restores them):`, namesOf('deleted'));
    this.list(`Not written to ${this.path}, since a link or a file stands where their folder is:`, namesOf('blocked'));
    this.list('These kept their draft, in whole or in part, since no revision beat it:', unrevised);
    const isListed = report === 'written' || report === 'unchanged';
    this.list(`These need a look${isListed ? `, as ${join(this.path, REPORT_NAME)} says too` : ''}:`, looks);
    return namesOf('blocked').length === 0;
  }

  async finishOnly(rows: Rows, isWanted: (row: OutputRow) => boolean): Promise<boolean> {
    const nameOf = fileNamer();
    const kept: string[] = [];
    for await (const row of rows()) {
      const name = nameOf(row);
      if (isWanted(row) || !existsSync(join(this.path, name))) continue;
      if ((await this.folder.remove(name)) !== 'written') kept.push(name);
    }
    this.list(`Not among these results, but kept in ${this.path}, since someone else wrote or edited them:`, kept);
    // The other rows keep their places, so that each file has the name that it has in a full output.
    return this.finish(async function* () {
      for await (const row of rows()) yield isWanted(row) ? row : { ...row, result: null };
    });
  }

  private async write(
    { result, source }: OutputRow,
    name: string,
  ): Promise<{ outcome?: FolderOutcome; warning?: string }> {
    if (typeof result?.text !== 'string') return {};
    const { bytes, warning }: Encoded =
      source && this.hasDrafts ? encodeLike(result.text, source) : { bytes: Buffer.from(`${result.text}\n`) };
    const outcome = await this.folder.write(name, bytes);
    if (outcome === 'edited' && !this.folder.wrote(name, bytes))
      return { outcome, warning: 'Someone has changed it, so its latest result is not in it.' };
    return { outcome, warning: outcome === 'written' || outcome === 'unchanged' ? warning : undefined };
  }

  /** A report that was deleted comes back once it has something else to say. */
  private async writeReport(looks: string[]): Promise<FolderOutcome> {
    if (looks.length === 0) return this.folder.remove(REPORT_NAME);
    const bytes = Buffer.from(`These results need a look before they are used.\n\n${looks.join('\n')}\n`);
    const outcome = await this.folder.write(REPORT_NAME, bytes);
    if (outcome !== 'deleted' || this.folder.wrote(REPORT_NAME, bytes)) return outcome;
    await this.folder.allowOverwrite([REPORT_NAME]);
    return this.folder.write(REPORT_NAME, bytes);
  }

  private list(heading: string, lines: string[]): void {
    if (lines.length === 0) return;
    const more = lines.length > FILES_NAMED ? [`and ${lines.length - FILES_NAMED} more`] : [];
    this.setup.log([heading, ...lines.slice(0, FILES_NAMED), ...more].join('\n  '));
  }
}
