import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { InputError, SetupError } from '../../core/errors.js';
import { MEGABYTE } from '../../files/bytes.js';
import { isWithin } from '../../files/paths.js';
import type { SandboxResult } from '../../sandbox/job.js';
import { runSandboxed } from '../../sandbox/run.js';
import type { CommandOptions } from '../commands/run.js';
import { needsOf } from '../commands/shell.js';
import type { Edits } from './patch.js';
import { type Protection, protectionOf } from './protection.js';
import { isPrivate } from './snapshot.js';

/** The project that a job's own worker debugs. None of it travels in a workflow. */
export interface ProjectSettings extends Protection {
  /** The user's folder, as a real path. The copy appears there in the sandbox. */
  path: string;
  snapshot: string;
  /** Folders of installed packages, which are mounted read-only. */
  dependencies: string[];
  /** The time allowed for one run of the tests. */
  seconds: number;
  /** Call the model even if the tests seem to fail because of the sandbox. */
  ignoreSandboxErrors?: boolean;
}

const MAX_FILE_BYTES = 1e6;

/** A snapshot, which never changes, and a way to run commands on it with edits applied. */
export class Project {
  readonly isProtected: (name: string) => boolean;
  private readonly root: string;

  constructor(readonly settings: ProjectSettings) {
    if (!existsSync(settings.snapshot)) {
      throw new SetupError(`The snapshot ${settings.snapshot} is gone. Restore it, or start debug again.`);
    }
    this.root = realpathSync(settings.snapshot);
    this.isProtected = protectionOf(settings, this.original, settings.path);
  }

  names(prefix = ''): string[] {
    return readdirSync(join(this.root, prefix), { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? this.names(`${prefix}${entry.name}/`) : prefix + entry.name,
    );
  }

  /** Undefined unless it is a text file of the snapshot. */
  readonly original = (name: string): string | undefined => {
    const path = resolve(this.root, name);
    if (!existsSync(path) || !isWithin(this.root, realpathSync(path))) return undefined;
    const stats = statSync(path);
    const bytes = stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path) : undefined;
    return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
  };

  /** The plain relative form of a path that a model wrote. */
  nameOf(path: string): string {
    return relative(this.settings.path, resolve(this.settings.path, path)).replaceAll(sep, '/');
  }

  assertEditable(name: string): void {
    const { path, dependencies } = this.settings;
    const real = resolve(path, name);
    const isInvalid = !/^[^\p{Cc}"\\]{1,250}$/u.test(name) || !isWithin(path, real) || isPrivate(name);
    const isInSnapshot = !isInvalid && lstatOf(join(this.root, name));
    // A new file must not take the place of one that was left out of the snapshot.
    const isWritable = isInSnapshot ? this.original(name) !== undefined : !isInvalid && !lstatOf(real);
    if (
      !isWritable ||
      !isPlainPath(this.root, name) ||
      !isPlainPath(path, name) ||
      dependencies.some((each) => isWithin(each, real))
    ) {
      throw new InputError(`${JSON.stringify(name)} is not a text file of the project, and cannot be written.`);
    }
    if (this.isProtected(name)) {
      throw new InputError(`${name} is protected, as the tests and their configuration are. Fix the code under test.`);
    }
  }

  run(command: string, files: Edits, options: CommandOptions): Promise<SandboxResult> {
    const { path, test, dependencies, seconds } = this.settings;
    // Only the user's command decides what is mounted, never the model's.
    const { runtimes, readOnly } = needsOf(test, path);
    const pythons = dependencies.map((folder) => join(folder, 'bin/python3')).filter(existsSync);
    const installed = dependencies.filter(existsSync);
    return runSandboxed({
      ...options,
      command: ['sh', '-c', `PATH="$PWD/node_modules/.bin:$PATH"\n${command}`],
      workdir: this.root,
      files: Object.fromEntries(files),
      scratchPath: path,
      runtimes: [...pythons, ...runtimes],
      readOnly: [...installed, ...readOnly],
      packages: installed.filter((folder) => basename(folder) === 'node_modules'),
      variables: { CI: '1', NO_COLOR: '1' },
      limits: { seconds, memoryMb: 2048, diskMb: 512, outputBytes: 16 * MEGABYTE },
    });
  }
}

/** Whether a name leads through folders alone, with no link on the way. */
export function isPlainPath(root: string, name: string): boolean {
  if (lstatOf(join(root, name))?.isSymbolicLink()) return false;
  for (let folder = dirname(name); folder !== dirname(folder); folder = dirname(folder)) {
    if (lstatOf(join(root, folder))?.isDirectory() === false) return false;
  }
  return true;
}

function lstatOf(path: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
