import { z } from 'zod';
import { InputError } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import { BUDGET_SETTINGS } from '../../core/settings/table.js';
import { emptyCellFault, fillRow, isOneSlot, namesIn, type Slot, slotsIn } from '../../core/text/row-template.js';
import { templateColumns } from '../../core/text/template.js';
import { hasText, type Row, type Table } from '../../files/table/table.js';
import type { Registry } from '../../strategies/registry.js';
import { converted, type Shape, shapesAt, takesText } from './cell-values.js';

/** Settings in which any value may be a text with `{{column}}` in it. */
export type Templated<T> = {
  [Key in keyof T]: T[Key] | Templated<T[Key]> | `${string}{{${string}}}${string}`;
};

export type SharedSettings = Settings & { reference?: string };

type Cells = Row['cells'];

/** Gives a value for a row, or undefined if its optional cells are empty. */
type Fill = (cells: Cells) => unknown;

const NO_COMMAND = 'a cell must not choose what is run. Name it in the template';
const WHOLE_BATCH = 'it holds for the batch as a whole. Give one value';

/** The settings that no column may fill, each with the reason and the remedy. */
const NOT_PER_ROW = new Map([
  ...['checks.commands', 'checks.functions', 'tests.command', 'verifier'].map((name) => [name, NO_COMMAND] as const),
  ...[...Object.keys(BUDGET_SETTINGS), 'strategies', 'preset', 'bySection', 'tag'].map(
    (name) => [name, WHOLE_BATCH] as const,
  ),
]);

/** Prompts have slots of their own, and a reference is a document unless it is one slot and nothing else. */
export function fillableIn(settings: object): Record<string, unknown> {
  const isFillable = ([name, value]: [string, unknown]): boolean =>
    name === 'reference' ? isOneSlot(String(value)) : !['prompts', 'perStrategy', 'arms'].includes(name);
  return Object.fromEntries(Object.entries(settings).filter(isFillable));
}

/** A batch's settings, divided into those that are the same for every row and those that take from its cells. */
export class SettingsTemplate {
  readonly fixed: SharedSettings;
  /** As they were written, with their slots. */
  readonly slotted: Record<string, unknown> = {};
  /** Each slot, with the setting that it stands in, such as `checks.maxWords`. */
  readonly slots: (Slot & { setting: string })[] = [];
  private readonly fills = new Map<string, Fill>();

  constructor(
    settings: Templated<SharedSettings>,
    private readonly table: Pick<Table, 'columns' | 'headers'>,
    registry: Registry,
  ) {
    const fixed: Record<string, unknown> = { ...settings };
    for (const [name, value] of Object.entries(fillableIn(settings))) {
      if (!JSON.stringify(value)?.includes('{{')) continue;
      const schema = z.object({ [name]: registry.settings[name]?.schema ?? z.string() });
      const shapes = shapesAt([z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })], name);
      const before = this.slots.length;
      const fill = this.compile(value, shapes, name);
      if (this.slots.length === before) {
        fixed[name] = fill({});
        continue;
      }
      delete fixed[name];
      this.slotted[name] = value;
      this.fills.set(name, fill);
    }
    this.fixed = fixed;
  }

  /** The slotted settings of one row. An error starts with the column. */
  fill(cells: Cells): SharedSettings {
    const filled = [...this.fills].map(([name, fill]) => [name, fill(cells)]);
    return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
  }

  private compile(value: unknown, shapes: Shape[], setting: string): Fill {
    if (typeof value === 'string') return this.compileText(value, shapes, setting);
    if (!value || typeof value !== 'object' || Object.keys(value).length === 0) return () => value;
    if (Array.isArray(value)) {
      const items = value.map((item, index) => this.compile(item, shapesAt(shapes, index), setting));
      return (cells) => {
        const kept = items.map((fill) => fill(cells)).filter((item) => item !== undefined);
        return kept.length > 0 ? kept : undefined;
      };
    }
    const fields = Object.entries(value).map(
      ([key, field]) => [key, this.compile(field, shapesAt(shapes, key), `${setting}.${key}`)] as const,
    );
    const needed = shapes.flatMap(({ required = [] }) => required).filter((key) => Object.hasOwn(value, key));
    return (cells) => {
      const kept = fields.map(([key, fill]) => [key, fill(cells)]).filter(([, field]) => field !== undefined);
      const object = Object.fromEntries(kept);
      return kept.length > 0 && needed.every((key) => key in object) ? object : undefined;
    };
  }

  private compileText(text: string, shapes: Shape[], setting: string): Fill {
    const { columns, headers } = this.table;
    const slots = slotsIn(text, columns);
    const stray = templateColumns(text).find((name) => slotsIn(`{{${name}}}`, columns).length === 0);
    const refusal = NOT_PER_ROW.get(setting);
    if (refusal && slots.length > 0) throw new InputError(`${setting} cannot come from a column: ${refusal}.`);
    if (stray && (setting === 'reference' || /^strategy$|^model$|Model$/.test(setting) || !takesText(shapes))) {
      throw new InputError(`${setting}: {{${stray}}} names no column. Use one of: ${headers.join(', ')}.`);
    }
    this.slots.push(...slots.map((slot) => ({ ...slot, setting })));
    const isPattern = setting.endsWith('.pattern');
    // In a pattern, the backslash that keeps braces as text is the pattern's own escape too.
    const source = isPattern ? text.replace(/\\(?=\{\{[^{}\n]+\}\})/g, '\\\\') : text;
    if (slots.length === 0) return () => fillRow(source, {});
    return (cells) => {
      const given = slots.filter(({ column }) => hasText(cellIn(cells, column)));
      const empty = slots.find((slot) => !slot.optional && !given.includes(slot));
      if (empty) throw new InputError(`column "${empty.column}": ${emptyCellFault(empty.column, setting)}`);
      const used = given.map(({ column }) => [column, isPattern ? literal(cellIn(cells, column)) : cells[column]]);
      const filled = fillRow(source, Object.fromEntries(used));
      if (!hasText(filled) || (isPattern && given.length === 0)) return undefined;
      try {
        return converted(filled, shapes);
      } catch (error) {
        throw new InputError(`${describeCells(given, cells)}: for ${setting} ${(error as InputError).message}`);
      }
    };
  }
}

export function cellIn(cells: Cells, column: string): string {
  return (Object.hasOwn(cells, column) && cells[column]) || '';
}

export function describeCells(slots: Slot[], cells: Cells): string {
  const columns = [...new Set(slots.map(({ column }) => column))];
  return columns.map((name) => `column "${name}" holds ${JSON.stringify(cellIn(cells, name).slice(0, 60))}`).join(', ');
}

/** A pattern that matches the text and nothing else, also in Unicode mode and in a character class. */
function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('-', '\\x2d');
}

/** A command is never filled, so one that names a column would run with the braces in it. */
export function assertNoCellInCommands(commands: object | undefined, columns: string[]): void {
  const column = namesIn(commands).find((name) => columns.includes(name.replace(/\?$/, '')));
  if (column) {
    throw new InputError(
      `A command holds {{${column}}}, but a cell never becomes part of a command. Take it out, or use checks.required.`,
    );
  }
}
