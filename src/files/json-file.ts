import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { link, mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SetupError } from '../core/errors.js';

/** For the product's own files. Null if there is none. */
export function readJsonFile<T>(path: string): T | null {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as T;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return null;
    throw new SetupError(`${path} cannot be read (${(error as Error).message}). Restore it, or delete its folder.`);
  }
}

/** A reader sees the old file or the new one, never a part. The folders are private, since they hold users' texts. */
export async function writeJsonFile(path: string, value: unknown): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, JSON.stringify(value));
}

/** As `writeJsonFile`, but a file that is there already stays. */
export async function createJsonFile(path: string, value: unknown): Promise<void> {
  const staged = `${path}.${randomUUID()}`;
  await writeJsonFile(staged, value);
  try {
    await link(staged, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(staged);
  }
}
