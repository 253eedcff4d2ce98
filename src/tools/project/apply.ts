import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, SetupError } from '../../core/errors.js';
import { writeAtomically } from '../../files/atomic.js';
import { assertReplaceable, replaceInPlace } from '../../files/in-place.js';
import { removeFile } from '../../files/remove.js';
import { type Edits, editsOf } from './patch.js';
import { isPlainPath, type Project } from './project.js';

/** Writes a patch into the user's folder. If one of its files has changed since the snapshot, or is read-only, none is touched. */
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
  const existing = [...edits.keys()].filter((name) => existsSync(join(path, name)));
  try {
    for (const name of existing) assertReplaceable(path, name);
  } catch (error) {
    throw new SetupError(`The patch was not applied (${messageOf(error)}). Make that writable, and apply it again.`);
  }
  for (const [name, content] of edits) {
    const file = join(path, name);
    if (content === null) await removeFile(path, name);
    else if (existing.includes(name)) replaceInPlace(path, name, readFileSync(file), Buffer.from(content));
    else {
      await mkdir(dirname(file), { recursive: true });
      await writeAtomically(file, [content]);
    }
  }
  return edits;
}
