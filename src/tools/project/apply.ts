import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { SetupError } from '../../core/errors.js';
import { removeFile } from '../../files/remove.js';
import { type Edits, editsOf } from './patch.js';
import { isPlainPath, type Project } from './project.js';

/** Writes a patch into the user's folder. If one of its files has changed since the snapshot, none is touched. */
export async function applyToFolder({ settings: { path }, original }: Project, patch: string): Promise<Edits> {
  const edits = editsOf(patch, original);
  const isAsExpected = (name: string): boolean => {
    const file = join(path, name);
    if (!isPlainPath(path, name) || (existsSync(file) && !statSync(file).isFile())) return false;
    const now = existsSync(file) ? readFileSync(file, 'utf8') : null;
    return now === (original(name) ?? null) || now === edits.get(name);
  };
  const changed = [...edits.keys()].filter((name) => !isAsExpected(name));
  if (changed.length > 0) {
    throw new SetupError(
      `The patch was not applied, because ${changed.join(', ')} changed after the snapshot. Merge it by hand, or run debug again.`,
    );
  }
  for (const [name, content] of edits) {
    if (content === null) await removeFile(path, name);
    else {
      await mkdir(dirname(join(path, name)), { recursive: true });
      await writeFile(join(path, name), content);
    }
  }
  return edits;
}
