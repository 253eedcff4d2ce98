import { Parser } from 'saxen';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { InputError } from '../../core/errors.js';
import { tooLarge } from '../bytes.js';
import {
  hasText,
  MAX_CELLS,
  MAX_COLUMNS,
  MAX_GRID_ROWS,
  MAX_ROW_BYTES,
  MAX_TABLE_BYTES,
  rowTooLarge,
  SPREADSHEET,
  tooManyCells,
  tooManyColumns,
  tooManyRows,
} from './table.js';

export interface SheetSurvey {
  title: string;
  /** Set if the sheet is past a limit. */
  refusal?: InputError;
}

interface XmlVisitor {
  tag?(name: string, attribute: (name: string) => string): void;
  text?(text: string): void;
}

/** Streams through a workbook to find what is past a limit. The library that reads it holds every cell in memory. */
export async function surveySheets(bytes: Buffer, name: string): Promise<SheetSurvey[]> {
  const zip = await fromBufferPromise(bytes);
  const entries = new Map<string, Entry>();
  let unpackedBytes = 0;
  for await (const entry of zip.eachEntry()) {
    entries.set(entry.fileName, entry);
    unpackedBytes += entry.uncompressedSize;
    if (unpackedBytes > MAX_TABLE_BYTES) throw tooLarge(`${name}, once unpacked,`, MAX_TABLE_BYTES);
  }
  const scan = (path: string, place: string, visitor: XmlVisitor): Promise<void> => {
    const entry = entries.get(path.startsWith('/') ? path.slice(1) : `xl/${path}`);
    if (!entry) throw new Error(`it lacks ${path}`);
    return scanXml(zip, entry, place, visitor);
  };

  const paths = new Map<string, string>();
  await scan('_rels/workbook.xml.rels', name, {
    tag: (_, attribute) => attribute('Type').endsWith('/worksheet') && paths.set(attribute('Id'), attribute('Target')),
  });
  const sheets: (SheetSurvey & { path?: string })[] = [];
  await scan('workbook.xml', name, {
    tag: (tag, attribute) =>
      tag === 'sheet' && sheets.push({ title: attribute('name'), path: paths.get(attribute('id')) }),
  });
  for (const sheet of sheets) {
    if (sheet.path === undefined) continue;
    const place = `${name}, sheet "${sheet.title}",`;
    await scan(sheet.path, place.slice(0, -1), sheetLimits(place)).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      sheet.refusal = error;
    });
  }
  if (entries.has('xl/sharedStrings.xml') && sheets.some(({ refusal }) => !refusal))
    await scan('sharedStrings.xml', name, {});
  return sheets;
}

function sheetLimits(place: string): XmlVisitor {
  let [tag, address] = ['', ''];
  let [filledRows, filledInRow, lastColumn, isCounted] = [0, 0, 0, true];
  return {
    tag(name, attribute) {
      tag = name;
      if (name === 'c') [address, isCounted] = [attribute('r'), false];
      if (name !== 'row') return;
      filledInRow = 0;
      if (Number(attribute('r')) > SPREADSHEET.rows) throw tooManyRows(place);
    },
    text(text) {
      if (isCounted || (tag !== 'v' && tag !== 't') || !hasText(text)) return;
      isCounted = true;
      if (++filledInRow === 1 && ++filledRows > MAX_GRID_ROWS) throw tooManyRows(place);
      if (filledInRow > MAX_COLUMNS) throw tooManyColumns(place);
      // The reader fills the whole rectangle up to the last cell that has a value.
      const [, letters = '', row = 0] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
      const column = [...letters].reduce((sum, letter) => 26 * sum + Number.parseInt(letter, 36) - 9, 0);
      lastColumn = Math.max(lastColumn, column);
      if (lastColumn * Number(row) > MAX_CELLS) throw tooManyCells(place);
    },
  };
}

/** Names come without their namespace's prefix. */
async function scanXml(zip: ZipFile, entry: Entry, place: string, visitor: XmlVisitor): Promise<void> {
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let sinceTag = 0;
  const parser = new Parser();
  parser.on('openTag', (name, attributes, decode) => {
    sinceTag = 0;
    visitor.tag?.(local(name), (wanted) => {
      const all = attributes();
      return decode(all[wanted] ?? Object.entries(all).find(([key]) => local(key) === wanted)?.[1] ?? '');
    });
  });
  if (visitor.text) parser.on('text', visitor.text);
  const decoder = new TextDecoder();
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    sinceTag += chunk.length;
    if (sinceTag > MAX_ROW_BYTES) throw rowTooLarge(place);
    parser.write(decoder.decode(chunk, { stream: true }));
  }
  parser.end();
}
