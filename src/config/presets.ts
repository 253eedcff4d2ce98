import { readdirSync } from 'node:fs';
import { guardsDocument } from '../core/checks/damage.js';
import { fieldError } from '../core/errors.js';
import { mergeSettings, type Settings } from '../core/settings/settings.js';
import { packageFile } from '../files/package-files.js';
import { readTaskFile, type TaskFile } from './task-file.js';

/** A batch asks for its preset once for each row. */
const cache = new Map<string, TaskFile>();

/** A bundled task file. Its task is dropped unless it works on any document: the others are only samples. */
function readPreset(name: string | undefined): TaskFile {
  if (name === undefined) return { request: {}, commands: {} };
  const preset = cache.get(name) ?? load(name);
  cache.set(name, preset);
  return preset;
}

function load(name: string): TaskFile {
  const names = readdirSync(packageFile('presets'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => file.slice(0, -3));
  if (!names.includes(name))
    throw fieldError(['preset'], `There is no preset "${name}". Choose from ${names.join(', ')}.`);
  const { request, commands } = readTaskFile(packageFile(`presets/${name}.md`));
  return { request: { ...request, task: request.showOriginal ? request.task : undefined }, commands };
}

/** The preset that a request names, or else its config. */
export function presetOf(given: Settings, config: Settings): TaskFile {
  return readPreset(given.preset ?? config.preset);
}

/** A request over its preset and its config. Without the preset's name, it is as if those settings were written out. */
export function withDefaults<T extends Settings>(given: T, config: Settings): T {
  const { task, ...preset } = presetOf(given, config).request;
  const { preset: _, ...merged } = mergeSettings(config, preset, given);
  // A list of the request's own adds to a guard, so that it cannot turn that off by the way.
  const { preserve: own } = merged.checks ?? {};
  if (own && preset.checks?.preserve && guardsDocument(preset.checks))
    merged.checks = { ...merged.checks, preserve: [...new Set([...preset.checks.preserve, ...own])] };
  return merged as T;
}
