import { SetupError } from '../../core/errors.js';
import { javascript } from './javascript.js';
import type { Language } from './language.js';
import { python } from './python.js';

export const LANGUAGES = new Map(Object.entries({ python, javascript }));

export const EXITED_EARLY = 'The program ended before its tests did. It must not exit while it is loaded or called.';

export function languageNamed(name: string): Language {
  const language = LANGUAGES.get(name);
  if (!language) throw new SetupError(`Cases and test code cannot be run in ${name}. Use a test command.`);
  return language;
}
