import { createWriteStream, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import writeWhole from 'fast-write-atomic';

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const OWNER_MAY_WRITE = 0o200;
/** The temporary file of a write that is not streamed: the id of the process, and a count. */
const TEMPORARY_NAME = /^\.([1-9]\d{0,6})\.\d+$/;

/**
 * Replaces a file, so that a reader sees the old one or the new one and never a part. The content is on the disk first.
 * Chunks are streamed, and if they throw, the old file stays. A link at `path` is replaced, not followed.
 */
export async function writeAtomically(path: string, content: string | Uint8Array | Chunks): Promise<void> {
  // A worker writes records all the time. The streaming library takes twice the processor time, and hooks its signals.
  if (typeof content === 'string' || content instanceof Uint8Array)
    return writeWhole.promise(path, Buffer.from(content));

  const { default: writeFileAtomic } = await import('write-file-atomic');
  // That library would follow a link, and would copy a read-only mode to the temporary file before it is filled.
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing && (existing.isSymbolicLink() || !(existing.mode & OWNER_MAY_WRITE))) rmSync(path, { force: true });
  // With `w`, a stream that opens after its content has thrown would make the deleted temporary file again.
  const fill = (temporary: string): Promise<void> => pipeline(content, createWriteStream(temporary, { flags: 'r+' }));
  await writeFileAtomic(path, '', { tmpfileCreated: fill });
}

/** Deletes the temporary files that killed processes left in this folder, other than those of streamed writes. */
export function removeAbandonedWrites(folder: string, name = TEMPORARY_NAME): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const pid = name.exec(entry.name)?.[1];
    if (pid && entry.isFile() && hasEnded(Number(pid))) rmSync(join(folder, entry.name), { force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
