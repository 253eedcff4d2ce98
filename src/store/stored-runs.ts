// Finds every run that a home has a record of.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Header } from '../core/job/batch.js';
import type { RunHeader } from '../core/job/record.js';
import { HEADER_FILE, readHeader } from './header-file.js';
import { logPath } from './log/entries.js';
import { foldersIn } from './names.js';

export interface StoredRun {
  id: string;
  folder: string;
  /** Null until the run's first checkpoint, or if the file is damaged. */
  header: RunHeader | null;
  /** Its batch's header, or else its own. */
  job: Header | null;
  updatedAt: string;
}

/**
 * Single runs, rows and sections, with those that were run afresh or whose id has been used again. `isWanted` gets
 * the time of a record's last change, in milliseconds since 1970, before the record is read.
 */
export function* storedRuns(
  home: string,
  isWanted: (folder: string, changedAt: number) => boolean,
  onDamaged: (error: unknown) => void,
): Generator<StoredRun> {
  const headerIn = (folder: string): Header | null => {
    try {
      return readHeader(join(folder, HEADER_FILE));
    } catch (error) {
      onDamaged(error);
      return null;
    }
  };
  for (const jobFolder of ['jobs', 'replaced'].flatMap((name) => foldersIn(join(home, name)))) {
    const job = headerIn(jobFolder);
    const jobId = job?.id ?? basename(jobFolder);
    for (const folder of [jobFolder, ...foldersIn(join(jobFolder, 'rows'))]) {
      const changedAt = Math.max(modifiedAt(logPath(folder)), modifiedAt(join(folder, HEADER_FILE)));
      if (!isWanted(folder, changedAt)) continue;
      const header = folder === jobFolder ? job : headerIn(folder);
      // The usage of a batch, and of a joined document, is that of its runs.
      if (header?.kind === 'batch' || header?.sections) continue;
      yield {
        id: header?.id ?? (folder === jobFolder ? jobId : `${jobId}/${basename(folder)}`),
        folder,
        header,
        job: job?.kind === 'batch' ? job : header,
        updatedAt: header?.updatedAt ?? new Date(changedAt).toISOString(),
      };
    }
  }
}

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
