import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { SetupError } from '../core/errors.js';

const flush = promisify(fsync);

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
  renameSync(await stage(path, value), path);
}

/** As `writeJsonFile`, but a file that is there already stays. */
export async function createJsonFile(path: string, value: unknown): Promise<void> {
  const staged = await stage(path, value);
  try {
    linkSync(staged, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(staged);
  }
}

/** Only the flush waits on the disk. For the rest, a trip through the thread pool costs more than the call. */
async function stage(path: string, value: unknown): Promise<string> {
  const staged = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const descriptor = openSync(staged, 'w');
  try {
    writeFileSync(descriptor, JSON.stringify(value));
    await flush(descriptor);
    return staged;
  } catch (error) {
    rmSync(staged, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}
