import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hash } from '../core/random.js';

/** A team's own workflow may give a run any id at all. */
export function fileName(id: string): string {
  const escaped = id.replace(/^\.|[^\p{L}\p{N}._-]/gu, (char) => `%${char.codePointAt(0)?.toString(16)}`);
  return Buffer.byteLength(escaped) > 200 || escaped === '' ? `%${hash(id)}` : escaped;
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

/** The paths of the folders in a folder. */
export function foldersIn(folder: string): string[] {
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
}
