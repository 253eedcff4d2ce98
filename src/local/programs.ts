import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { messageOf, SetupError } from '../core/errors.js';
import { cacheFolder, type Environment } from '../files/folders.js';
import { PROGRAMS, type Program, type ProgramName } from './program-table.js';

export interface FindOptions {
  /** Default: this process's environment. */
  env?: Environment;
  /** Hears of installs and their progress. Silent by default. */
  log?: (line: string) => void;
  /** Default true. With false, a missing program is an error and nothing is installed. */
  fetch?: boolean;
}

/** The absolute path of a program: from its setting, PATH or the cache, or else newly installed in the cache. */
export function findProgram(name: ProgramName, options: FindOptions = {}): Promise<string> {
  return findOrInstall(PROGRAMS[name], options);
}

export async function findOrInstall(program: Program, options: FindOptions): Promise<string> {
  const { env = process.env, log = (): void => {}, fetch = true } = options;
  const setting = env[program.setting];
  if (setting) {
    const path = which(setting, env);
    if (path) return path;
    throw new SetupError(`${program.setting} names ${setting}, which is not a program. Correct it or unset it.`);
  }
  const found = which(program.command, env) ?? cached(program, env);
  if (found) return found;

  let faults: string[] = [];
  if (fetch) {
    // Loaded only now, so that the usual case starts quickly.
    const [{ withLock }, { install }] = await Promise.all([import('../files/lock.js'), import('./program-install.js')]);
    const { folder, pointer } = placeOf(program, env);
    faults = await withLock(`${folder}.lock`, async () =>
      cached(program, env) ? [] : install({ program, folder, pointer, micromamba: which('micromamba', env), env, log }),
    ).catch((error) => [`${messageOf(error)}; AUTOREASON_CACHE moves the cache`]);
    const installed = cached(program, env);
    if (installed) return installed;
  }
  const why = faults.length > 0 ? ` and could not be fetched (${faults.join('; ')})` : '';
  throw new SetupError(`${program.title} is not installed${why}. ${program.remedy}, or set ${program.setting}.`);
}

/** Where a shell would find the command, except that an empty PATH entry is not the working folder. */
export function which(command: string, env: Environment = process.env): string | undefined {
  const folders = /[\\/]/.test(command) ? ['.'] : (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const names = process.platform === 'win32' ? [`${command}.exe`, command] : [command];
  return folders.flatMap((folder) => names.map((name) => resolve(folder, name))).find(isExecutable);
}

function placeOf(program: Program, env: Environment): { folder: string; pointer: string } {
  const folder = join(cacheFolder(env), 'programs', `${program.command}-${program.version}`);
  return { folder, pointer: join(folder, 'installed') };
}

function cached(program: Program, env: Environment): string | undefined {
  const { folder, pointer } = placeOf(program, env);
  try {
    const path = join(folder, readFileSync(pointer, 'utf8'));
    return isExecutable(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
