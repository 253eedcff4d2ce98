import { opendirSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { InputError } from '../../core/errors.js';
import { joined, openBytes, tooLarge, unreadable } from '../bytes.js';
import { asUtf8, type Guess, NotTextError, warnOfGuesses } from '../encoding.js';
import { withLineFeeds } from '../text.js';
import {
  buildTable,
  hasText,
  MAX_ROW_BYTES,
  MAX_ROWS,
  MAX_TABLE_BYTES,
  type Table,
  type TableOptions,
  tooManyRows,
} from './table.js';

/** Dot files, editors' locks and backups, and what Windows leaves behind. */
const HIDDEN = /^\.|^~\$|~$|^(thumbs\.db|desktop\.ini|__macosx)$/i;

/** A row for each text file. Subfolders are not entered, since one of them may hold an earlier batch's output. */
export function readFolder(folder: string, options: TableOptions): Table {
  const skipped: string[] = [];
  const guesses: Guess[] = [];
  const documents = listFiles(folder, skipped).flatMap((file) => {
    const place = join(folder, file);
    try {
      const utf8 = joined(asUtf8(openBytes(place, MAX_TABLE_BYTES), place, { ...options, guesses }), MAX_ROW_BYTES);
      if (!utf8) throw tooLarge(place, MAX_ROW_BYTES);
      const text = withLineFeeds(utf8.toString());
      if (hasText(text)) return [{ place, file, text, stem: parse(file).name }];
      skipped.push(`${place} is empty.`);
    } catch (error) {
      if (!(error instanceof NotTextError)) throw error;
      skipped.push(error.message);
    }
    return [];
  });
  warnOfGuesses(guesses, options);
  if (documents.length === 0) {
    throw new InputError(`${folder} holds no text files. ${skipped[0] ?? 'Add one for each task.'}`);
  }

  // The id is the name without its extension, unless another file would then share it.
  const uses = new Map<string, number>();
  for (const name of documents.flatMap(({ file, stem }) => [...new Set([file, stem])])) {
    uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  const rows = documents.map(({ place, file, text, stem }) => ({
    place,
    values: [uses.get(stem) === 1 ? stem : file, file, text],
  }));
  return { ...buildTable(folder, ['id', 'file', 'text'], rows, options), skipped };
}

/** In natural order: 2 comes before 10. */
function listFiles(folder: string, skipped: string[]): string[] {
  const files: string[] = [];
  const names = namesIn(folder);
  let bytes = 0;
  try {
    for (const name of names) {
      const stats = statSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isFile()) {
        files.push(name);
        bytes += stats.size;
      } else {
        skipped.push(`${join(folder, name)} is ${stats?.isDirectory() ? 'a subfolder' : 'not a file'}.`);
      }
    }
  } catch (error) {
    throw unreadable(folder, error);
  }
  if (bytes > MAX_TABLE_BYTES) throw tooLarge(folder, MAX_TABLE_BYTES);
  return files.sort(new Intl.Collator('en', { numeric: true }).compare);
}

function namesIn(folder: string): string[] {
  const names: string[] = [];
  try {
    const entries = opendirSync(folder);
    for (let entry = entries.readSync(); entry && names.length <= MAX_ROWS; entry = entries.readSync()) {
      if (!HIDDEN.test(entry.name)) names.push(entry.name);
    }
    entries.closeSync();
  } catch (error) {
    throw unreadable(folder, error);
  }
  if (names.length > MAX_ROWS) throw tooManyRows(folder);
  return names.sort();
}
