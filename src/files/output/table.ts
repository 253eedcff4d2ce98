import { furtherColumns } from './columns.js';
import { tableFormat } from './delimited.js';
import type { LineFormat, OutputKind, OutputRow, TableInput } from './rows.js';

export type FileKind = Exclude<OutputKind, 'folder'>;

const JSON_LINES: LineFormat = { head: '', line: ({ result }) => (result ? `${JSON.stringify(result)}\n` : '') };

/**
 * How rows are added as they end. It has no columns for a result's fields or for reviews, which are known only at the end.
 * Undefined for a kind of file that can only be written whole.
 */
export function liveFormat(kind: FileKind, input: TableInput): LineFormat | undefined {
  if (kind === 'xlsx') return undefined;
  return kind === 'jsonl' ? JSON_LINES : tableFormat(kind, input);
}

/** The whole file. `rows` may be called more than once. */
export async function* fileContent(
  kind: FileKind,
  input: TableInput,
  rows: () => AsyncIterable<OutputRow>,
): AsyncGenerator<string | Uint8Array> {
  if (kind === 'xlsx') return yield* (await import('./workbook.js')).workbookContent(input, rows);
  const format = kind === 'jsonl' ? JSON_LINES : tableFormat(kind, input, await furtherColumns(rows()));
  // Excel reads UTF-8 only after a byte-order mark, which breaks some scripts, so only non-ASCII output gets one.
  if (format.head && (await exceedsAscii(format, rows()))) yield '\ufeff';
  yield format.head;
  for await (const row of rows()) yield format.line(row);
}

async function exceedsAscii(format: LineFormat, rows: AsyncIterable<OutputRow>): Promise<boolean> {
  for await (const row of rows) {
    if (/[\u0080-\uffff]/.test(format.head + format.line(row))) return true;
  }
  return false;
}
