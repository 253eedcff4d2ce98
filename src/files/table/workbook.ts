import readWorkbook, { readSheet, type SheetData } from 'read-excel-file/node';
import { InputError, messageOf } from '../../core/errors.js';
import { tooLarge } from '../bytes.js';
import { findHeader, tableFromGrid } from './grid.js';
import { hasText, MAX_TABLE_BYTES, type RawRow, type Table, type TableOptions } from './table.js';
import { type SheetSurvey, surveySheets } from './workbook-limits.js';

type Sheet = { title: string; grid: RawRow[] };

export async function readXlsx(bytes: Buffer, name: string, options: TableOptions): Promise<Table> {
  const unreadable = (error: unknown): never => {
    if (error instanceof InputError) throw error;
    throw new InputError(`${name} is not a readable workbook (${messageOf(error)}). Save it as .xlsx or CSV.`);
  };
  const all = await surveySheets(bytes, name).catch(unreadable);
  const candidates = options.sheet === undefined ? all : [sheetNamed(all, name, options.sheet)];
  const refusals = candidates.flatMap(({ refusal }) => refusal ?? []);
  const titles = candidates.flatMap(({ title, refusal }) => (refusal ? [] : title));
  const sheets = await readSheets(bytes, name, titles, titles.length === all.length).catch(unreadable);

  const fitting = sheets.filter(({ grid }) => findHeader(grid, options.wanted));
  if (fitting.length > 1) throw new InputError(`${name} has rows in the sheets ${titlesOf(fitting)}. Give --sheet.`);
  if (fitting.length === 0 && refusals[0]) throw refusals[0];
  const chosen = fitting[0] ?? sheets.toSorted((a, b) => b.grid.length - a.grid.length)[0];
  const grid = chosen?.grid ?? [];
  // Any number of cells can share one stored text.
  const characters = grid.reduce((sum, { values }) => values.reduce((inRow, { length }) => inRow + length, sum), 0);
  if (characters > MAX_TABLE_BYTES) throw tooLarge(`${name}, once unpacked,`, MAX_TABLE_BYTES);
  return { ...tableFromGrid(name, grid, options), skipped: refusals.map(({ message }) => message) };
}

async function readSheets(bytes: Buffer, name: string, titles: string[], areAll: boolean): Promise<Sheet[]> {
  const sheetOf = (title: string, data: SheetData): Sheet => ({
    title,
    grid: data.flatMap((cells, index) => {
      const values = cells.some((cell) => cell !== null) ? cells.map(cellText) : [];
      return values.some(hasText) ? { place: `${name}, sheet "${title}", row ${index + 1}`, values } : [];
    }),
  });
  if (areAll) return (await readWorkbook(bytes, { trim: false })).map(({ sheet, data }) => sheetOf(sheet, data));
  const sheets: Sheet[] = [];
  for (const title of titles) sheets.push(sheetOf(title, await readSheet(bytes, title, { trim: false })));
  return sheets;
}

function sheetNamed(sheets: SheetSurvey[], name: string, wanted: string | number): SheetSurvey {
  const named = sheets.find(({ title }) => title.trim().toLowerCase() === String(wanted).trim().toLowerCase());
  const found = named ?? sheets[Number(wanted) - 1];
  if (found) return found;
  throw new InputError(`${name} has no sheet "${wanted}". Give --sheet one of ${titlesOf(sheets)}.`);
}

function titlesOf(sheets: { title: string }[]): string {
  return sheets.map(({ title }) => `"${title}"`).join(', ');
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
