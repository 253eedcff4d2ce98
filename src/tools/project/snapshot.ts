import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { copyFile, mkdir, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { InputError, SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { isWithin } from '../../files/paths.js';
import { which } from '../../local/programs.js';
import { withTemporaryFolder } from '../../sandbox/temporary-folder.js';

/** These limits exist because the snapshot is copied into memory for each test run. */
const MAX_FILES = 20_000;
const MAX_BYTES = 100e6;

/** Whether a path is .git or a .env file. These are never copied, whether or not git ignores them. */
export function isPrivate(name: string): boolean {
  return name.split('/').some((part) => /^\.git$|^\.env|\.env$/i.test(part));
}

/** The files that git would not ignore, in a repository or not, without private files and installed packages. */
export async function listFiles(folder: string, env: Environment = process.env): Promise<string[]> {
  const names: string[] = [];
  for (const name of await unignored(folder, env)) {
    // Git lists a repository within a repository as one entry.
    const inner = name.endsWith('/') ? await listFiles(join(folder, name), env) : [''];
    for (const each of inner) names.push(name + each);
  }
  const environments = names.filter((name) => name.endsWith('/pyvenv.cfg')).map((name) => `${dirname(name)}/`);
  return names.filter((name) => !isPrivate(name) && !environments.some((prefix) => name.startsWith(prefix))).sort();
}

async function unignored(folder: string, env: Environment): Promise<string[]> {
  const program = which('git', env);
  if (!program) throw new SetupError('Git is needed to tell which files are ignored. Run `sudo apt install git`.');
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name)));
  const git = execa({ cwd: folder, env: own, extendEnv: false, stdin: 'ignore' });
  const ask = async (...args: string[]): Promise<string> => (await git(program, args, { reject: false })).stdout;

  // With an empty repository in place of the real one, a file that is both tracked and ignored counts as ignored.
  return withTemporaryFolder('git', async (empty) => {
    const list = async (top: string, rules: string[]): Promise<string[]> => {
      const { stdout } = await git(program, [
        ...[`--git-dir=${empty}`, `--work-tree=${top}`, 'ls-files', '-z', '--others', '--exclude-standard'],
        ...['--exclude=node_modules', '--exclude=__pycache__', ...rules.map((path) => `--exclude-from=${path}`)],
      ]);
      return stdout.split('\0').filter(Boolean);
    };
    await git(program, ['init', '--quiet', '--bare', '--template=', empty]);
    const top = repositoryOf(folder);
    const rules = [
      await ask('rev-parse', '--git-path', 'info/exclude'),
      await ask('config', '--path', 'core.excludesFile'),
    ];
    const found = rules
      .filter(Boolean)
      .map((path) => resolve(folder, path))
      .filter(existsSync);
    // If the enclosing repository ignores the whole folder, its rules would exclude every file, so they are not used.
    const isIgnored = top !== folder && (await ask(`--git-dir=${empty}`, `--work-tree=${top}`, 'check-ignore', folder));
    return isIgnored ? list(folder, []) : list(top, found);
  });
}

/** The top of the repository that holds a folder, or else the folder. */
function repositoryOf(folder: string): string {
  return foldersUpFrom(folder).find((each) => existsSync(join(each, '.git'))) ?? folder;
}

function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** Copies plain files, and links that stay inside `folder`, which must be a real path. */
export async function copyFiles(folder: string, names: string[], target: string): Promise<void> {
  const sizeOf = (name: string): number => lstatSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  if (names.length > MAX_FILES || names.reduce((sum, name) => sum + sizeOf(name), 0) > MAX_BYTES) {
    throw new InputError(
      `${folder} holds over 20,000 files or 100 MB. Name a smaller folder, or list its data and builds in .gitignore.`,
    );
  }
  for (const name of names) {
    const [source, copy] = [join(folder, name), join(target, name)];
    const real = existsSync(source) ? realpathSync(source) : undefined;
    if (!real || !isWithin(folder, real) || isPrivate(relative(folder, real))) continue;
    await mkdir(dirname(copy), { recursive: true });
    await rm(copy, { force: true });
    if (lstatSync(source).isSymbolicLink()) await symlink(relative(dirname(source), real) || '.', copy);
    else if (lstatSync(source).isFile()) await copyFile(source, copy);
  }
}

/** Folders of installed packages: beside any of the files, or above the folder in the same repository. */
export function dependenciesOf(folder: string, names: string[]): string[] {
  const top = repositoryOf(folder);
  const parents = [folder, ...new Set(names.map((name) => dirname(join(folder, name))))];
  const places = new Set(parents.flatMap(foldersUpFrom).filter((each) => isWithin(top, each)));
  const isPackages = (path: string): boolean =>
    existsSync(join(path, 'pyvenv.cfg')) ||
    (basename(path) === 'node_modules' && existsSync(path) && basename(realpathSync(path)) === 'node_modules');
  return [...places]
    .flatMap((place) => readdirSync(place).map((name) => join(place, name)))
    .filter((path) => isWithin(folder, path) || /^(node_modules|\.?venv)$/.test(basename(path)))
    .filter((path) => !isWithin(path, folder) && isPackages(path));
}
