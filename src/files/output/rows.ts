import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { InputError } from '../../core/errors.js';
import type { RowResult } from '../../core/job/export.js';
import { assertWritable } from './destination.js';

export interface OutputRow {
  row: number;
  id?: string;
  cells?: Record<string, string>;
  /** Null for a row that has not ended. */
  result: RowResult | null;
}

export interface LineFormat {
  head: string;
  line(row: OutputRow): string;
}

export type OutputKind = 'jsonl' | 'csv' | 'tsv' | 'folder';

export function outputKind(path: string): OutputKind {
  const extension = /[\\/]$/.test(path) ? '' : extname(path).slice(1).toLowerCase();
  if (extension === 'jsonl' || extension === 'ndjson') return 'jsonl';
  if (extension === 'csv' || extension === 'tsv') return extension;
  if (!['json', 'xlsx', 'xls', 'txt', 'md', 'html'].includes(extension)) return 'folder';
  throw new InputError(
    `A batch cannot be written as .${extension}. Give --out a .jsonl, .csv or .tsv file, or a folder.`,
  );
}

export function assertRowOutput(path: string, inputs: (string | undefined)[]): void {
  assertWritable(path, outputKind(path) === 'folder' ? 'folder' : 'file', inputs);
}

export const JSON_LINES: LineFormat = { head: '', line: ({ result }) => (result ? `${JSON.stringify(result)}\n` : '') };

const RESULT_COLUMNS = ['result', 'status', 'stop_reason', 'passes', 'calls', 'cost', 'problems', 'run_id'];

/** The input's columns, and then the result's. A row that has not ended keeps its place. */
export function tableFormat(kind: 'csv' | 'tsv', input: { columns: string[]; headers: string[] }): LineFormat {
  const record = (cells: string[]): string =>
    stringify([cells.map(escapeFormula)], {
      delimiter: kind === 'csv' ? ',' : '\t',
      quoted_match: /[;\r\n]/,
      record_delimiter: '\r\n',
    });
  const added = RESULT_COLUMNS.map((name) => (input.columns.includes(name) ? `autoreason_${name}` : name));
  return {
    head: record([...input.headers, ...added]),
    line: ({ cells = {}, result }) =>
      record([...input.columns.map((column) => cells[column] ?? ''), ...resultCells(result)]),
  };
}

function resultCells(result: RowResult | null): string[] {
  if (!result) return RESULT_COLUMNS.map((name) => (name === 'status' ? 'pending' : ''));
  const { text, status, stopReason, passes, usage, error, failedChecks = [], warnings, runId } = result;
  const problems = [error, ...[...failedChecks, ...warnings].map(({ message }) => message)].filter(Boolean).join('\n');
  return [text, status, stopReason, passes.at(-1)?.pass ?? 0, usage.calls, usage.cost, problems, runId].map((cell) =>
    String(cell ?? ''),
  );
}

/** A spreadsheet reads a cell as a formula by its first character, after any spaces. A plain number is left as it is. */
function escapeFormula(cell: string): string {
  return /^(?:[\t\r]|\s{0,100}[=+\-@＝＋－＠])/.test(cell) && !/^[+-]\d+(?:\.\d+)?$/.test(cell) ? `'${cell}` : cell;
}

/** Names each row's file after its id. No name leaves the folder, and no two are alike on any file system. */
export function fileNamer(): (row: OutputRow) => string {
  const taken = new Set<string>();
  return ({ row, id, cells }) => {
    const extension = /^\.\w{1,10}$/.exec(extname(cells?.file ?? ''))?.[0] ?? '.md';
    const wanted = (id ?? String(row)).normalize('NFC');
    const bare = wanted.endsWith(extension) ? wanted.slice(0, -extension.length) : wanted;
    const safe = [
      ...bare
        .replace(/[^\p{L}\p{M}\p{N} ._-]/gu, '_')
        .replace(/^[.\s-]+|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))/i, '_'),
    ]
      .slice(0, 55)
      .join('');
    let name = `${safe || row}${extension}`;
    for (let suffix = row; taken.has(name.toLowerCase()); suffix++) name = `${safe}-${suffix}${extension}`;
    taken.add(name.toLowerCase());
    return name;
  };
}
