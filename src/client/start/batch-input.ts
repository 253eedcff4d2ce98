import { statSync } from 'node:fs';
import { InputError, messageOf } from '../../core/errors.js';
import type { BatchSpec } from '../../core/job/batch.js';
import { fingerprintOf } from '../../core/job/ids.js';
import type { InputRow } from '../../core/job/row-matching.js';
import { byteLength, kilobytes, MAX_SPEC_BYTES, MAX_TEXT_BYTES, specBytes } from '../../core/limits.js';
import { hash } from '../../core/random.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { emptyCellFault, slotOf, slotsIn } from '../../core/text/row-template.js';
import { columnKey, templateColumns } from '../../core/text/template.js';
import type { FolderOptions } from '../../files/table/folder.js';
import { readTable } from '../../files/table/read-table.js';
import { buildTable, hasText, type Table, type TableOptions } from '../../files/table/table.js';
import { CELL_SETTINGS, type Layout } from '../../store/manifest.js';
import type { SectionSettings } from '../../store/section-plans.js';
import type { Registry } from '../../strategies/registry.js';
import type { Strategy } from '../../strategies/strategy.js';
import { ownSettings, testsIn } from '../row-settings.js';
import type { RowSettings } from './freeze-rows.js';

export interface BatchSource
  extends Pick<TableOptions, 'sheet' | 'delimiter' | 'encoding' | 'recursive' | 'include' | 'exclude'> {
  /** A folder, a table's path, or the rows themselves. */
  input: string | readonly Record<string, string | number | undefined>[];
  /** Each row's task, in which `{{column}}` stands for a cell and `{{column?}}` for one that may be empty. Default: the column `task`, or a folder's file. */
  template?: string;
  /** The column of documents to start from; `NAME?` leaves out the rows where it is empty. Default: `draft` if it is there; in a folder, the file if the template does not use it. */
  draftColumn?: string;
  /** The column of known answers, against which each result is marked. No model sees it. Default: `answer`, for `reason`. */
  answerColumn?: string;
}

export interface BatchTable extends Table {
  layout: Layout;
}

/**
 * `inSettings` are the names in braces in the template's settings, which may be columns or plain text. A preset's task
 * serves where there is neither a template nor a column of tasks. With `marksAnswers`, a column `answer` needs no naming.
 */
export async function readInput(
  { input, template, draftColumn, answerColumn, ...options }: BatchSource & Pick<FolderOptions, 'out' | 'isOutput'>,
  { inSettings, presetTask, marksAnswers }: { inSettings: string[]; presetTask?: string; marksAnswers?: boolean },
  warn: TableOptions['warn'],
): Promise<BatchTable> {
  const isFolder = typeof input === 'string' && statSync(input, { throwIfNoEntry: false })?.isDirectory();
  const layout: Layout = { template: template ?? presetTask ?? (isFolder ? '{{text}}' : '{{task}}'), columns: {} };
  const inTask = templateColumns(layout.template);
  const names = [...inTask, ...inSettings];
  const takesFile = isFolder && slotsIn(layout.template, ['text']).every(({ column }) => column !== 'text');
  const draft = draftColumn ? columnKey(draftColumn.replace(/\?$/, '')) : takesFile ? 'text' : undefined;
  const skipsEmpty = draftColumn?.endsWith('?');
  const answers = answerColumn === undefined ? undefined : columnKey(answerColumn);
  const optional = [
    'id',
    ...(answers ? [answers] : []),
    ...CELL_SETTINGS,
    ...(presetTask ? ['task'] : []),
    ...names,
    ...names.flatMap((name) => slotOf(name, [])?.column ?? []),
  ];
  const read = async (wanted: string[]): Promise<Table> => {
    const tableOptions = { ...options, warn, wanted, optional, allowsStrays: skipsEmpty };
    return typeof input === 'string' ? readTable(input, tableOptions) : tableOf(input, tableOptions);
  };
  const wanted = [...inTask.filter((name) => !slotOf(name, [])), ...(draft ? [draft] : [])];
  const table = await (wanted.length > 0 ? read(wanted) : readByAnyOf(names, read));

  if (template === undefined && !isFolder && table.columns.includes('task')) layout.template = '{{task}}';
  const used = template === undefined ? [] : slotsIn(template, table.columns).map(({ column }) => column);
  for (const setting of CELL_SETTINGS) {
    if (table.columns.includes(setting) && !used.includes(setting)) layout.columns[setting] = setting;
  }
  if (draft) layout.columns.draft = draft;
  const shown = [
    ...slotsIn(layout.template, table.columns).map(({ column }) => column),
    ...inSettings.map((name) => slotOf(name, table.columns)?.column),
    layout.columns.draft,
  ];
  if (answers !== undefined) assertAnswerColumn(answers, table, shown);
  layout.answerColumn = answers ?? (marksAnswers && !shown.includes('answer') ? layout.columns.answer : undefined);
  if (marksAnswers && answers === undefined && table.columns.includes('answer') && shown.includes('answer'))
    warn?.(
      'The model sees the column "answer", so no row is marked against it. To mark them, take it out of the template.',
    );
  for (const name of new Set(names)) {
    const column = slotOf(name, table.columns)?.column;
    if (column && !table.columns.includes(column)) warn?.(`There is no column "${column}", so {{${name}}} is empty.`);
  }
  return { ...(draft && skipsEmpty ? withoutEmpty(table, draft) : table), layout };
}

function assertAnswerColumn(column: string, { columns }: Table, shown: (string | undefined)[]): void {
  if (!columns.includes(column))
    throw new InputError(`There is no column "${column}" of known answers. The columns are: ${columns.join(', ')}.`);
  if (shown.includes(column))
    throw new InputError(
      `The model would see the known answers in column "${column}". Take it out of the template, or name another --answer-column.`,
    );
}

function withoutEmpty(table: Table, column: string): Table {
  const empty = table.rows.filter(({ cells }) => !hasText(cells[column] ?? ''));
  if (empty.length === table.rows.length)
    throw new InputError(`No row has anything in column "${column}". Name another.`);
  const kept = table.rows.filter(({ cells }) => hasText(cells[column] ?? ''));
  const more = empty.length > 1 ? `, nor have ${empty.length - 1} more rows` : '';
  return {
    ...table,
    rows: kept.map((row, index) => ({ ...row, row: index + 1 })),
    skipped: [...table.skipped, ...(empty[0] ? [`${empty[0].place} has nothing in column "${column}"${more}.`] : [])],
  };
}

/** Where the task needs no column, rows must still differ: by a column that the template may use, or by their drafts. */
async function readByAnyOf(names: string[], read: (wanted: string[]) => Promise<Table>): Promise<Table> {
  const sought = [...new Set([...names, 'draft'])];
  const optional = names.flatMap((name) => slotOf(name, [])?.column ?? []);
  let refusal: InputError | undefined;
  for (const wanted of [...sought.map((name) => [name]), ...(optional.length > 0 ? [[]] : [])]) {
    try {
      const table = await read(wanted);
      if (wanted.length > 0 || optional.some((name) => table.columns.includes(name))) return table;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

function tableOf(records: readonly Record<string, string | number | undefined>[], options: TableOptions): Table {
  const headers = [...new Set(records.flatMap(Object.keys))];
  const rows = records.map((record, index) => ({
    place: `item ${index + 1}`,
    values: headers.map((name) => String(record[name] ?? '')),
  }));
  return buildTable('The list of rows', headers, rows, options);
}

/** Why the strategy could not run a row, if it could not. */
function faultInRow(strategy: Strategy, spec: RunSpec, testsCell = ''): string | undefined {
  try {
    const tests = strategy.settings?.tests && hasText(testsCell) ? testsIn(testsCell) : spec.tests;
    strategy.assertRunnable?.({ ...spec, tests });
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return messageOf(error);
    if (!(error instanceof SyntaxError)) throw error;
    return 'it is not JSON. Write it as {"visible": [{"stdin": "2", "stdout": "4"}]}.';
  }
}

/** The layout in which no column fills the setting `answer`, for a batch whose strategies do not read it. */
export function withoutAnswerSetting({ columns: { answer, ...columns }, ...layout }: Layout): Layout {
  return { ...layout, columns };
}

/** Checks every row, so that none is refused after others have been paid for. */
export function identifyRows(
  { rows, layout, columns }: BatchTable,
  shared: BatchSpec,
  settings: RowSettings[],
  sections: SectionSettings[][],
  registry: Registry,
): InputRow[] {
  const sharedBytes = specBytes(shared);
  const slots = slotsIn(layout.template, columns);
  const taskColumns = slots.map(({ column }) => column);
  const rowsById = new Map<string, number>();
  return rows.map(({ row, place, cells }, index) => {
    const { filled, frozen } = settings[index] ?? {};
    const spec = { ...shared, ...frozen };
    const strategy = registry.named(spec.strategy);
    const refuse = (column: string, fault: string): never => {
      throw new InputError(`Row ${row} (${place}), column "${column}": ${fault}`);
    };
    const own = ownSettings(layout, cells);
    const empty = slots.find(({ column, optional }) => !optional && !hasText(cells[column] ?? ''))?.column;
    if (empty) refuse(empty, emptyCellFault(empty, 'the task'));
    if (own.task === '')
      refuse(taskColumns[0] ?? 'task', 'it is empty, which leaves no task. Fill it in, or remove the row.');
    const fault = faultInRow(strategy, { ...spec, ...own }, cells.tests);
    if (fault && strategy.settings?.tests) refuse('tests', fault);
    if (fault) throw new InputError(`Row ${row} (${place}): ${fault}`);
    const longest = taskColumns.toSorted((a, b) => (cells[b]?.length ?? 0) - (cells[a]?.length ?? 0))[0] ?? 'task';
    // A draft has limits of its own, with another remedy.
    const { draft, ...others } = own;
    for (const [setting, text] of Object.entries(others)) {
      const bytes = byteLength(String(text));
      const column = layout.columns[setting as keyof Layout['columns']] ?? longest;
      if (bytes > MAX_TEXT_BYTES)
        refuse(
          column,
          `it makes a ${setting} of ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_TEXT_BYTES)}. Split it.`,
        );
    }
    const content = JSON.stringify(spec.bySection ? others : own);
    if ((frozen ? specBytes(spec) : sharedBytes) + byteLength(content) > MAX_SPEC_BYTES) {
      refuse(
        longest,
        `with the shared settings, its texts pass the limit of ${kilobytes(MAX_SPEC_BYTES)}. Shorten them.`,
      );
    }
    const id = columns.includes('id') ? cells.id?.trim() || undefined : undefined;
    if (id !== undefined) {
      if (id.length > 300) refuse('id', 'it is longer than 300 characters. Shorten it.');
      if (rowsById.has(id))
        refuse('id', `${JSON.stringify(id)} is also the id of row ${rowsById.get(id)}. Give each row its own.`);
      rowsById.set(id, row);
    }
    // Stored batches hold hashes of this form.
    const texts = CELL_SETTINGS.map((setting) => [setting, own[setting] ?? spec[setting]]);
    return {
      row,
      id,
      sections: sections[index]?.length,
      hash: hash(
        JSON.stringify({ task: own.task, ...Object.fromEntries(texts), settings: filled && fingerprintOf(filled) }),
      ),
    };
  });
}
