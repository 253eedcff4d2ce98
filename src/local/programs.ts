import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import libraryWhich from 'which';
import { messageOf, SetupError } from '../core/errors.js';
import { cacheFolder, type Environment } from '../files/folders.js';
import { PROGRAMS, type Program, type ProgramName } from './program-table.js';

export interface FindOptions {
  /** Default: this process's environment. */
  env?: Environment;
  /** Receives a line for each install and its progress. Silent by default. */
  log?: (line: string) => void;
  /** Default true. With false, a missing program is an error and nothing is installed. */
  fetch?: boolean;
  /** What `--version` printed for a copy that has worked here. A copy on PATH that prints the same is used. */
  proven?: string;
}

/** The absolute path of a program: from its setting, from PATH if that version works, from the cache, or newly installed. */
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
  const onPath = which(program.command, env);
  const objection = onPath && (await objectionTo(onPath, program, { ...options, env }));
  const found = (!objection && onPath) || cached(program, env);
  if (found) return found;

  let failures: string[] = [];
  if (fetch) {
    if (objection) log(`${objection}, so it is not used.`);
    // Loaded only now, so that the usual case starts quickly.
    const [{ withLock }, { install }] = await Promise.all([import('../files/lock.js'), import('./program-install.js')]);
    const { folder, pointer } = cachePaths(program, env);
    failures = await withLock(`${folder}.lock`, async () =>
      cached(program, env) ? [] : install({ program, folder, pointer, micromamba: which('micromamba', env), env, log }),
    ).catch((error) => [`${messageOf(error)}; AUTOREASON_CACHE moves the cache`]);
    const installed = cached(program, env);
    if (installed) return installed;
  }
  const why = failures.length > 0 ? ` and could not be fetched (${failures.join('; ')})` : '';
  if (objection) {
    throw new SetupError(
      `${objection}. Version ${program.version} is not installed${why}. ${program.remedy}, or set ${program.setting} to try yours.`,
    );
  }
  throw new SetupError(`${program.title} is not installed${why}. ${program.remedy}, or set ${program.setting}.`);
}

/** Why a copy on PATH is passed over, if it is. */
async function objectionTo(
  path: string,
  { works }: Program,
  { env, proven }: FindOptions,
): Promise<string | undefined> {
  if (!works) return undefined;
  // Ollama first asks a running server for its version. Nothing listens on port 0.
  const options = { env: { ...env, OLLAMA_HOST: '127.0.0.1:0' }, timeout: 60_000 };
  const { stdout } = await promisify(execFile)(path, ['--version'], options).catch(() => ({ stdout: '' }));
  const version = works.printed.exec(stdout)?.[1];
  if (stdout.trim() === proven) return undefined;
  if (!version) return `${path} does not tell its version`;
  const { default: satisfies } = await import('semver/functions/satisfies.js');
  if (satisfies(version, works.range)) return undefined;
  return `${path} has ${works.of} ${version}, and only ${works.range} is known to work`;
}

/** The absolute path at which a shell would find the command, but in the working folder only if PATH names it. */
export function which(command: string, env: Environment = process.env): string | undefined {
  const path = env.PATH ?? env.Path ?? '';
  const matches = libraryWhich.sync(command, { path, pathExt: '.EXE', all: true, nothrow: true }) ?? [];
  // The library also searches the working folder: for an empty PATH entry, and always on Windows.
  const folders = path.split(delimiter).flatMap((folder) => (folder ? resolve(folder) : []));
  return matches
    .map((match) => resolve(match))
    .find((match) => /[\\/]/.test(command) || folders.includes(dirname(match)));
}

function cachePaths(program: Program, env: Environment): { folder: string; pointer: string } {
  const folder = join(cacheFolder(env), 'programs', `${program.command}-${program.version}`);
  return { folder, pointer: join(folder, 'installed') };
}

function cached(program: Program, env: Environment): string | undefined {
  const { folder, pointer } = cachePaths(program, env);
  try {
    return which(join(folder, readFileSync(pointer, 'utf8')), env);
  } catch {
    return undefined;
  }
}
