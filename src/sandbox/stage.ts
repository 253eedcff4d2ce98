import { cp, lstat, mkdir, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { InputError } from '../core/errors.js';
import { isWithin } from '../files/paths.js';
import { removeFile } from '../files/remove.js';
import type { SandboxJob } from './job.js';
import { entriesOf } from './packages.js';

/** Lays out a job's input in an empty folder: `stdin`, and the scratch folder's contents in `files`. */
export async function stage(job: SandboxJob, folder: string): Promise<void> {
  const root = join(folder, 'files');
  await mkdir(root);
  await writeFile(join(folder, 'stdin'), job.stdin ?? '');
  if (job.workdir) await cp(await realpath(job.workdir), root, { recursive: true, verbatimSymlinks: true });
  for (const [name, text] of Object.entries(job.files ?? {})) {
    const path = await placeFor(name, root);
    await (text === null ? removeFile(root, relative(root, path)) : writeFile(path, text));
  }
}

/** With no sandbox there are no mounts, so symbolic links replace those inside the scratch folder. */
export async function linkMounts(
  { scratchPath, readOnly = [], packages = [] }: SandboxJob,
  root: string,
): Promise<void> {
  if (!scratchPath) return;
  const entries = entriesOf(packages);
  for (const path of readOnly.map((each) => resolve(each)).filter((each) => isWithin(scratchPath, each))) {
    const place = await placeFor(relative(scratchPath, path), root);
    await rm(place, { recursive: true, force: true });
    if (entries.has(path)) await mkdir(place);
    for (const entry of entries.get(path) ?? [{ path }]) {
      // A link that leads out of the project would lead nowhere from its copy.
      const staysInside = entry.link !== undefined && isWithin(scratchPath, resolve(path, entry.link));
      await symlink((staysInside && entry.link) || entry.path, join(place, relative(path, entry.path)), 'junction');
    }
  }
}

/** Makes the folders above a name. Names may come from a model, so none may lead out, by `..` or by a link. */
async function placeFor(name: string, root: string): Promise<string> {
  const path = resolve(root, name);
  let safe = path !== root && isWithin(root, path);
  for (let step = path; safe && step !== root; step = dirname(step)) {
    safe = !(await lstat(step).catch(() => undefined))?.isSymbolicLink();
  }
  if (!safe) throw new InputError(`${name} is a link or lies outside the scratch folder. Give a plain relative path.`);
  await mkdir(dirname(path), { recursive: true });
  return path;
}
