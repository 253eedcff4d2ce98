import { z } from 'zod';

/** One setting of a run. Its flag, its JSON Schema and its line in the manual all derive from this. */
export interface Setting<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** Whole sentences, without the default. */
  description: string;
  /** A run freezes it in its spec, so a later change of it leaves that run alone. */
  default?: z.output<Schema>;
  /** The default in words, where it depends on other settings. */
  defaultText?: string;
  /** What follows the flag in --help. Default: `<n>` for a number, and otherwise `<value>`. */
  placeholder?: string;
  /** Set by `settingsNamed`: it stands for the shared table's setting of the same name. */
  shared?: true;
  /** Which commands take the flag, and under which heading. Default: method. */
  group?: 'method' | 'models' | 'budget' | 'calls' | 'comparison' | 'job';
}

export type SettingsTable = Record<string, Setting>;

export type ShapeOf<Table extends SettingsTable> = { [Name in keyof Table]: z.ZodOptional<Table[Name]['schema']> };

export function describeSetting({ description, default: value, defaultText = value?.toString() }: Setting): string {
  return defaultText === undefined ? description : `${description} Default: ${defaultText}.`;
}

/** An object in which each setting is optional, and any other key is refused. */
export function schemaOf<Table extends SettingsTable>(table: Table): z.ZodObject<ShapeOf<Table>, z.core.$strict> {
  const entries = Object.entries(table).map(([name, setting]) => [
    name,
    setting.schema.optional().describe(describeSetting(setting)),
  ]);
  return z.strictObject(Object.fromEntries(entries) as ShapeOf<Table>);
}

export function defaultsOf(table: SettingsTable): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(table).flatMap(([name, setting]) =>
      setting.default === undefined ? [] : [[name, setting.default]],
    ),
  );
}
