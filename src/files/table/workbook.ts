import readWorkbook from 'read-excel-file/node';
import { InputError, messageOf } from '../../core/errors.js';
import { tooLarge } from '../text.js';
import { findHeader, tableFromGrid } from './grid.js';
import { hasText, MAX_TABLE_BYTES, type RawRow, type Table, type TableOptions } from './table.js';

type Sheet = { title: string; grid: RawRow[] };

export async function readXlsx(bytes: Buffer, name: string, options: TableOptions): Promise<Table> {
  if (unpackedSize(bytes) > MAX_TABLE_BYTES) throw tooLarge(`${name}, once unpacked,`, MAX_TABLE_BYTES);
  const workbook = await readWorkbook(bytes, { trim: false }).catch((error) => {
    throw new InputError(`${name} is not a readable workbook (${messageOf(error)}). Save it as .xlsx or CSV.`);
  });
  const sheets = workbook.map(({ sheet, data }) => ({
    title: sheet,
    grid: data
      .map((cells, index) => ({ place: `${name}, sheet "${sheet}", row ${index + 1}`, values: cells.map(cellText) }))
      .filter(({ values }) => values.some(hasText)),
  }));
  return tableFromGrid(name, chooseSheet(sheets, name, options)?.grid ?? [], options);
}

function chooseSheet(sheets: Sheet[], name: string, { sheet, wanted }: TableOptions): Sheet | undefined {
  const titles = (list: Sheet[]): string => list.map(({ title }) => `"${title}"`).join(', ');
  if (sheet !== undefined) {
    const named = sheets.find(({ title }) => title.trim().toLowerCase() === String(sheet).trim().toLowerCase());
    const found = named ?? sheets[Number(sheet) - 1];
    if (found) return found;
    throw new InputError(`${name} has no sheet "${sheet}". Give --sheet one of ${titles(sheets)}.`);
  }
  const fitting = sheets.filter(({ grid }) => findHeader(grid, wanted));
  if (fitting.length > 1) throw new InputError(`${name} has rows in the sheets ${titles(fitting)}. Give --sheet.`);
  return fitting[0] ?? sheets.toSorted((a, b) => b.grid.length - a.grid.length)[0];
}

function cellText(cell: unknown): string {
  if (cell instanceof Date) return dateText(cell);
  // A spreadsheet shows 15 digits, which hides the binary noise in 0.1 + 0.2.
  if (typeof cell === 'number' && !Number.isInteger(cell)) return String(Number(cell.toPrecision(15)));
  return String(cell ?? '');
}

/** ISO order, to the second. A time with no date is stored as a day before 1900. */
function dateText(date: Date): string {
  const rounded = new Date(Math.round(date.getTime() / 1000) * 1000);
  if (Number.isNaN(rounded.getTime())) return '';
  const [day = '', clock = ''] = rounded.toISOString().split('T');
  const time = clock.slice(0, 8).replace(/:00$/, '');
  if (day < '1900') return time;
  return time === '00:00' ? day : `${day} ${time}`;
}

/** The sum of the sizes in the zip's directory, so that a small file of huge sheets is refused unopened. */
function unpackedSize(zip: Buffer): number {
  const end = zip.lastIndexOf('PK\x05\x06');
  if (end === -1 || end + 20 > zip.length) return 0;
  let total = 0;
  let entry = zip.readUInt32LE(end + 16);
  while (entry + 46 <= end) {
    const size = zip.readUInt32LE(entry + 24);
    // Zip64 writers put this mark in place of even a small size.
    if (size !== 0xffffffff) total += size;
    entry += 46 + zip.readUInt16LE(entry + 28) + zip.readUInt16LE(entry + 30) + zip.readUInt16LE(entry + 32);
  }
  return total;
}
