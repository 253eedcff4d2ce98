import { dirname, resolve } from 'node:path';
import type { Settings } from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import type { TextOptions } from '../files/encoding.js';
import { readTextFile } from '../files/text.js';
import type { Registry } from '../strategies/registry.js';
import { MAX_TEXT_FILE_BYTES, parseMapping, readArmPrompts, settingsOf } from './settings-file.js';

/** A YAML file that maps each arm's name to its settings. Paths in it are relative to its folder. */
export function readArmsFile(path: string, registry: Registry, options: TextOptions): Settings['arms'] {
  const mapping = parseMapping(readTextFile(path, MAX_TEXT_FILE_BYTES, options), path);
  const { arms } = validate(registry.schemas.settings, settingsOf({ arms: mapping }), path);
  return readArmPrompts(arms, dirname(resolve(path)), options);
}
