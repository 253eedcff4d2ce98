import { CsvError, type Options, parse } from 'csv-parse/sync';
import { InputError } from '../../core/errors.js';
import { findHeader, HEADER_SEARCH_ROWS, tableFromGrid, width } from './grid.js';
import { hasText, MAX_ROWS, type RawRow, type Table, type TableOptions, tooManyRows } from './table.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** Text never holds a NUL, so with this delimiter each line stays one cell, commas and all. */
const NO_DELIMITER = '\0';
const SAMPLE_BYTES = 65_536;

export function readDelimited(utf8: Buffer, name: string, options: TableOptions): Table {
  const delimiter = chooseDelimiter(utf8.subarray(0, SAMPLE_BYTES), name, options);
  const grid = parseGrid(utf8, name, { delimiter, relax_quotes: true });
  // Relaxed parsing lets 5" stand in a cell, but it also lets an unclosed quote swallow the rows below.
  const suspect = grid.some(({ values }) => values.some((cell) => cell.startsWith('"') && /[\r\n]/.test(cell)));
  if (suspect) parseGrid(utf8, name, { delimiter });
  // A table copied from a chat ends with its code fence.
  if (grid.at(-1)?.values.join('').trim() === '```') grid.pop();
  return tableFromGrid(name, grid, options);
}

function chooseDelimiter(sample: Buffer, name: string, { delimiter, wanted }: TableOptions): string {
  if (delimiter === '' || /["\r\n]/.test(delimiter ?? '')) {
    throw new InputError(`${JSON.stringify(delimiter)} cannot be a delimiter. Give one such as ";" or "tab".`);
  }
  if (delimiter !== undefined) return /^(tab|\\t)$/i.test(delimiter) ? '\t' : delimiter;
  const declared = /^"?sep=([^"\r\n])/i.exec(sample.toString('utf8', 0, 8))?.[1];
  if (declared !== undefined) return declared;

  const trials = DELIMITERS.map((candidate) => {
    const lenient = { relax_quotes: true, skip_records_with_error: true, to: HEADER_SEARCH_ROWS };
    const grid = parseGrid(sample, name, { delimiter: candidate, ...lenient });
    return { candidate, header: findHeader(grid, wanted), first: findHeader(grid, []) };
  });
  const [best] = trials.sort(
    (a, b) => (b.header?.values.length ?? 0) - (a.header?.values.length ?? 0) || width(b.first) - width(a.first),
  );
  return best === undefined || best.header?.values.length === 1 ? NO_DELIMITER : best.candidate;
}

function parseGrid(utf8: Buffer, name: string, options: Options): RawRow[] {
  const grid: RawRow[] = [];
  let line = 1;
  const collect = (values: string[]): null => {
    const isDeclaration = line === 1 && /^sep=.?$/i.test(values[0] ?? '');
    if (!isDeclaration && values.some(hasText)) grid.push({ place: `${name}, line ${line}`, values });
    if (grid.length > MAX_ROWS + HEADER_SEARCH_ROWS) throw tooManyRows(name);
    for (const value of values) line += value.match(/\r\n?|\n/g)?.length ?? 0;
    line++;
    return null;
  };
  try {
    const layout = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, ltrim: true };
    parse(utf8, { ...layout, ...options, on_record: collect });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(
      `${name}, line ${line}: the quotes in column ${Number(error.index) + 1} do not pair up. ` +
        'Put the whole cell in double quotes, and write each quote inside it twice.',
    );
  }
  return grid;
}
