import { resolve } from 'node:path';
import { isScalar, LineCounter, parseDocument, Scalar, visit } from 'yaml';
import { InputError, messageOf } from '../core/errors.js';
import { MAX_TEXT_BYTES } from '../core/limits.js';
import type { Arm } from '../core/settings/arms.js';
import { type Settings, withoutUndefined } from '../core/settings/settings.js';
import { isOneSlot } from '../core/text/row-template.js';
import type { TextOptions } from '../files/encoding.js';
import { readTextFile } from '../files/text.js';

/** UTF-16 takes up to twice the bytes of the text that it holds; the exact limit is applied after decoding. */
export const MAX_TEXT_FILE_BYTES = 2 * MAX_TEXT_BYTES + 2;

export function parseSettings(yaml: string, source: string): Record<string, unknown> {
  return settingsOf(parseMapping(yaml, source));
}

/** The keys of settings, an arm's too, may be spelled as flags are (`max-passes`) or with underscores. */
export function settingsOf(mapping: object): Record<string, unknown> {
  const camelCase = (key: string): string => key.replace(/[-_]([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const entries = Object.entries(mapping).filter(([key, setting]) => setting !== null && key !== '$schema');
  const settings = Object.fromEntries(entries.map(([key, setting]) => [camelCase(key), setting]));
  if (!isMapping(settings.arms)) return settings;
  const arms = Object.entries(settings.arms).map(([name, arm]) => [
    name,
    isMapping(arm) ? settingsOf(arm) : (arm ?? {}),
  ]);
  return { ...settings, arms: Object.fromEntries(arms) };
}

function isMapping(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseMapping(yaml: string, source: string): object {
  let value: unknown;
  try {
    value = parseYaml(yaml) ?? {};
  } catch (error) {
    const remedy = /[:-] +\{\{/.test(yaml) ? 'Fix that line, and quote a value that starts with {{' : 'Fix that line';
    // The rest of the message quotes the file, which may hold a key.
    throw new InputError(
      `${source} is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}. ${remedy}.`,
    );
  }
  if (isMapping(value)) return value;
  throw new InputError(`${source} must hold settings. Write one "key: value" on each line.`);
}

/** The library's own test for a repeated key compares every pair, which takes 20 s on a large mapping. */
function parseYaml(yaml: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { logLevel: 'error', uniqueKeys: false, lineCounter });
  if (document.errors[0]) throw document.errors[0];
  visit(document, {
    Map(_, { items, range, flow }) {
      // Without quotes, YAML reads {{column}} as a map whose key is a map.
      const source = flow && range ? yaml.slice(range[0], range[1]) : '';
      if (isOneSlot(source)) return new Scalar(source);
      const seen = new Set();
      for (const key of items.map((item) => item.key).filter(isScalar)) {
        const { line } = lineCounter.linePos(key.range?.[0] ?? 0);
        if (seen.has(key.value)) throw new Error(`Map keys must be unique at line ${line}`);
        seen.add(key.value);
      }
      return undefined;
    },
  });
  return document.toJS();
}

/** Reads the files that a `prompts` setting names, relative to `folder`. */
export function readPrompts(
  paths: Record<string, string> | undefined,
  folder: string,
  textOptions: TextOptions,
): Record<string, string> | undefined {
  if (!paths) return undefined;
  return Object.fromEntries(
    Object.entries(paths).map(([name, path]) => [
      name,
      readTextFile(resolve(folder, path), MAX_TEXT_FILE_BYTES, textOptions).trim(),
    ]),
  );
}

/** As `readPrompts`, for each arm. */
export function readArmPrompts(arms: Settings['arms'], folder: string, textOptions: TextOptions): Settings['arms'] {
  const read = (arm: Arm): Arm => withoutUndefined({ ...arm, prompts: readPrompts(arm.prompts, folder, textOptions) });
  return arms && Object.fromEntries(Object.entries(arms).map(([name, arm]) => [name, read(arm)]));
}
