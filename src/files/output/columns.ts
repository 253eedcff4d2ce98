import { reasonsToLook } from '../../core/job/attention.js';
import type { RowResult } from '../../core/job/export.js';
import { columnKey } from '../../core/text/template.js';
import { parseExactly } from '../exact-json.js';
import type { CellValue } from '../xlsx/cells.js';
import type { OutputRow } from './rows.js';

/** The columns that follow the input's. New ones go last, because programs may read these by position. */
export const RESULT_COLUMNS = [
  'result',
  'status',
  'stop_reason',
  'passes',
  'calls',
  'cost',
  'problems',
  'run_id',
  'needs_look',
] as const;

const REVIEW_COLUMNS = ['review', 'reviewed_by', 'review_note'];

/** Fields past these limits get no column. The column `result` still holds them. */
const MAX_FIELDS = 100;
const MAX_FIELD_NAME = 100;

/** The columns that follow `RESULT_COLUMNS` only if some row fills them. */
export interface FurtherColumns {
  /** Of the results that are JSON objects, in the order in which they first appear. */
  fields: string[];
  hasReviews: boolean;
  hasMarks?: boolean;
}

export const NO_FURTHER_COLUMNS: FurtherColumns = { fields: [], hasReviews: false };

export async function furtherColumns(rows: AsyncIterable<OutputRow>): Promise<FurtherColumns> {
  const fields = new Set<string>();
  let hasReviews = false;
  let hasMarks = false;
  for await (const { result } of rows) {
    hasMarks ||= result?.correct !== undefined;
    hasReviews ||= result?.review !== undefined;
    for (const field of fieldsOf(result).keys())
      if (field.length <= MAX_FIELD_NAME && fields.size < MAX_FIELDS) fields.add(field);
  }
  return { fields: [...fields], hasReviews, hasMarks };
}

/** The names of the added columns. None repeats one of the input's, which may be an earlier batch's output. */
export function resultHeaders(inputColumns: string[], { fields, hasReviews, hasMarks }: FurtherColumns): string[] {
  const taken = new Set(inputColumns);
  const claim = (wanted: string): string => {
    let name = wanted;
    for (let count = 2; taken.has(columnKey(name)); count++) name = `${wanted}_${count}`;
    taken.add(columnKey(name));
    return name;
  };
  const claimOwn = (name: string): string => claim(taken.has(name) ? `autoreason_${name}` : name);
  const names = RESULT_COLUMNS.map(claimOwn);
  return [
    ...names,
    ...fields.map((field) => claim(`${names[0]}.${field.replace(/\s/g, ' ')}`)),
    ...(hasReviews ? REVIEW_COLUMNS.map(claimOwn) : []),
    ...(hasMarks ? [claimOwn('correct')] : []),
  ];
}

/** A row's cells under `resultHeaders`. */
export function resultCells(result: RowResult | null, { fields, hasReviews, hasMarks }: FurtherColumns): CellValue[] {
  const cells = result ? cellsOf(result) : { status: 'pending' };
  const values = fields.length > 0 ? fieldsOf(result) : undefined;
  const { decision = '', by = '', note = '' } = result?.review ?? {};
  return [
    ...RESULT_COLUMNS.map((name) => cells[name] ?? ''),
    ...fields.map((field) => values?.get(field) ?? ''),
    ...(hasReviews ? [decision, by, note] : []),
    ...(hasMarks ? [result?.correct ?? ''] : []),
  ];
}

function cellsOf(result: RowResult): Partial<Record<(typeof RESULT_COLUMNS)[number], CellValue | null>> {
  const { text, status, stopReason, passes, usage, error, failedChecks = [], warnings, runId } = result;
  return {
    result: text,
    status: status === 'completed' && failedChecks.length > 0 ? 'failed-checks' : status,
    stop_reason: stopReason,
    passes: passes.at(-1)?.pass ?? 0,
    calls: usage.calls,
    cost: usage.cost,
    problems: [error, ...[...failedChecks, ...warnings].map(({ message }) => message)].filter(Boolean).join('\n'),
    run_id: runId,
    needs_look: reasonsToLook(result).join('\n'),
  };
}

/** Empty unless the result is a JSON object. */
function fieldsOf(result: RowResult | null): Map<string, CellValue> {
  if (!result?.text?.trimStart().startsWith('{')) return new Map();
  try {
    const fields = Object.entries(parseExactly(result.text) as object);
    return new Map(fields.map(([field, value]) => [field, fieldCell(value)]));
  } catch {
    return new Map();
  }
}

function fieldCell(value: CellValue | object | null): CellValue {
  if (value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : value;
}
