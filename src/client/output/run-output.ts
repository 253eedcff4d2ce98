import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { jobIdOf } from '../../core/job/ids.js';
import { MEGABYTE, readBytes } from '../../files/bytes.js';
import { homeFolder } from '../../files/folders.js';
import { writingResults } from '../../files/output/destination.js';
import { OutputFile } from '../../files/output/output-file.js';
import { type Encoded, encodeLike, readSource, type Source } from '../../files/source.js';
import { draftFileOf, saveDraftFile } from '../../store/draft-file.js';
import { Manifest } from '../../store/manifest.js';
import { RunStore } from '../../store/store.js';
import { assertNotEdited, reportOutcome } from './edited-file.js';

export { saveDraftFile };

const MAX_DRAFT_BYTES = 16 * MEGABYTE;

/** How a draft's file was saved. Undefined for a pipe, which cannot be read again. */
export function sourceOfDraft(path: string, encoding?: string): Source | undefined {
  if (!statSync(path).isFile()) return undefined;
  return { ...readSource(readBytes(path, MAX_DRAFT_BYTES), path, { encoding }).source, file: resolve(path) };
}

/** The file that a run's result goes to. */
export class RunOutput {
  private readonly store: RunStore;
  private readonly file: OutputFile;

  constructor(
    private readonly path: string,
    private readonly options: { overwrite?: boolean; log: (line: string) => void },
    home = homeFolder(),
  ) {
    this.store = new RunStore(home);
    this.file = new OutputFile(home, path);
  }

  /** Refuses a file that could not take a new result. */
  async assertOpen(): Promise<void> {
    if (!this.options.overwrite) await assertNotEdited(this.file);
  }

  /** Writes a text as the run's draft was saved, if that came from a file. False if it could not be delivered. */
  async writeText(id: string, text: string): Promise<boolean> {
    const source = await this.sourceOf(id);
    return this.write(id, source ? encodeLike(text, source) : { bytes: Buffer.from(`${text}\n`) });
  }

  writeJson(id: string, value: unknown): Promise<boolean> {
    return this.write(id, { bytes: Buffer.from(`${JSON.stringify(value, null, 2)}\n`) });
  }

  private async write(id: string, { bytes, warning }: Encoded): Promise<boolean> {
    const { overwrite, log } = this.options;
    const outcome = await writingResults(this.path, `autoreason show ${id}`, async () => {
      if (overwrite) await this.file.allowOverwrite();
      return this.file.write([bytes]);
    });
    if (warning && (outcome === 'written' || outcome === 'unchanged')) log(`Warning: ${this.path}: ${warning}`);
    return reportOutcome(outcome, this.path, id, log);
  }

  /** A row's is in its batch's copy of the input. */
  private async sourceOf(id: string): Promise<Source | undefined> {
    const batch = jobIdOf(id);
    if (batch === id) return draftFileOf(this.store, id);
    const manifest = new Manifest(this.store, batch);
    if (manifest.input()?.layout.columns.draft !== 'text') return undefined;
    for await (const { key, source } of manifest.rows()) if (`${batch}/${key}` === id) return source;
    return undefined;
  }
}
