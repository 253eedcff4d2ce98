import { readFileSync } from 'node:fs';
import type { Setting } from '../core/settings/setting.js';
import { builtFile } from '../files/package-files.js';

export interface SettingFlag {
  /** Of the setting. */
  name: string;
  /** As commander takes them, such as `--judges <n>`. */
  flags: string;
  description: string;
  group: NonNullable<Setting['group']>;
  kind: 'switch' | 'number' | 'text' | 'list';
  choices?: string[];
}

/** What the command needs of the registry in order to parse its arguments. */
export interface FlagCatalogue {
  flags: SettingFlag[];
  /** Each strategy's default, by its name. */
  maxPasses: Record<string, number>;
}

export const CATALOGUE_FILE = builtFile('cli/flag-catalogue.json');

let catalogue: FlagCatalogue | undefined;

/** The build writes it, so that --help loads no schema and no strategy. */
export function builtInCatalogue(): FlagCatalogue {
  catalogue ??= JSON.parse(readFileSync(CATALOGUE_FILE, 'utf8')) as FlagCatalogue;
  return catalogue;
}

export function flagName(setting: string): string {
  return `--${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
