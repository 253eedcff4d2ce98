import { InputError, messageOf } from '../../core/errors.js';
import { columnKey } from '../../core/text/template.js';
import { buildTable, hasText, MAX_COLUMNS, type Table, type TableOptions, tooManyColumns } from './table.js';

type Item = { place: string; value: unknown };

/** JSON or JSON Lines, told apart by content, because either is often saved under the other's extension. */
export function readJson(utf8: Buffer, name: string, options: TableOptions): Table {
  const items = isOneValueALine(utf8) ? lineItems(utf8, name) : listItems(utf8, name, options.wanted);
  const positions = new Map<string, number>();
  const headers: string[] = [];
  const rows = items.map(({ place, value }) => {
    const values: string[] = [];
    for (const [field, cell] of fieldsOf(value, place, options.wanted)) {
      const key = columnKey(field);
      const position = positions.get(key) ?? headers.push(field) - 1;
      if (position >= MAX_COLUMNS) throw tooManyColumns(name);
      if (position in values) throw new InputError(`${place}: two fields are named "${key}". Rename one.`);
      positions.set(key, position);
      values[position] = cellText(cell);
    }
    return { place, values };
  });
  return buildTable(name, headers, rows, options);
}

function* lines(utf8: Buffer): Generator<{ number: number; text: string }> {
  const lineEnd = utf8.includes('\n') ? '\n' : '\r';
  for (let start = 0, number = 1; start < utf8.length; number++) {
    const found = utf8.indexOf(lineEnd, start);
    const end = found === -1 ? utf8.length : found;
    const text = utf8.toString('utf8', start, end).trim();
    if (hasText(text)) yield { number, text };
    start = end + 1;
  }
}

function isOneValueALine(utf8: Buffer): boolean {
  if (/^\s*\[/.test(utf8.toString('utf8', 0, 1024))) return false;
  const [first, second] = lines(utf8);
  if (first === undefined) return true;
  return second !== undefined && (/^".*"$|\}$/s.test(first.text) || /^\{.*\}$/s.test(second.text));
}

function lineItems(utf8: Buffer, name: string): Item[] {
  return Array.from(lines(utf8), ({ number, text }) => {
    const place = `${name}, line ${number}`;
    return { place, value: parseJson(text, () => place) };
  });
}

function listItems(utf8: Buffer, name: string, wanted: string[]): Item[] {
  const text = utf8.toString();
  const root = parseJson(text, (offset) =>
    offset === undefined ? name : `${name}, line ${text.slice(0, offset).split('\n').length}`,
  );
  return listIn(root, name, wanted).map((value, index) => ({ place: `${name}, item ${index + 1}`, value }));
}

/** The rows are the root, or the one list of objects in a wrapper such as { "data": [...] }. */
function listIn(root: unknown, name: string, wanted: string[]): unknown[] {
  if (Array.isArray(root)) return root;
  if (!isObject(root) || Object.keys(root).some((key) => wanted.map(columnKey).includes(columnKey(key)))) return [root];
  const lists = Object.keys(root).filter((key) => Array.isArray(root[key]) && isObject(root[key][0]));
  if (lists.length > 1) throw new InputError(`${name} holds several lists (${lists.join(', ')}). Keep one.`);
  return lists[0] === undefined ? [root] : (root[lists[0]] as unknown[]);
}

function parseJson(text: string, placeAt: (offset?: number) => string): unknown {
  try {
    let rounded = false;
    const value = JSON.parse(text, (_key, item) => {
      rounded ||= typeof item === 'number' && Math.abs(item) > Number.MAX_SAFE_INTEGER;
      return item;
    });
    return rounded ? JSON.parse(quoteLongNumbers(text)) : value;
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ');
    const offset = /position (\d+)/.exec(cause)?.[1];
    throw new InputError(`${placeAt(offset ? Number(offset) : undefined)}: not valid JSON (${cause}). Correct it.`);
  }
}

/** A long id would lose its last digits as a number. */
function quoteLongNumbers(json: string): string {
  const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
  return json.replace(stringOrNumber, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token));
}

function fieldsOf(value: unknown, place: string, wanted: string[]): [string, unknown][] {
  if (isObject(value)) return Object.entries(value);
  if (value === null) return [];
  if (typeof value === 'string' && wanted.length === 1) return [[wanted[0] as string, value]];
  throw new InputError(`${place} is not an object. Write each row as {"column": "text"}.`);
}

/** A list of words reads as "a, b, c"; anything else that is nested stays JSON. */
function cellText(value: unknown): string {
  if (typeof value !== 'object') return String(value);
  if (value === null) return '';
  const isWord = (item: unknown): boolean => typeof item === 'string' && !/[,\n]/.test(item);
  return Array.isArray(value) && value.every(isWord) ? value.join(', ') : JSON.stringify(value);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
