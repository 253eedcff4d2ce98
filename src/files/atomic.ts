import { createWriteStream, lstatSync, rmSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import writeFileAtomic from 'write-file-atomic';

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const OWNER_MAY_WRITE = 0o200;

/**
 * Replaces a file, so that a reader sees the old one or the new one and never a part. The content is on the disk first.
 * Chunks are streamed, and if they throw, the old file stays. A link at `path` is replaced, not followed.
 */
export function writeAtomically(path: string, content: string | Chunks): Promise<void> {
  // The library would follow a link, and would copy a read-only mode to the temporary file before it is filled.
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing && (existing.isSymbolicLink() || !(existing.mode & OWNER_MAY_WRITE))) rmSync(path, { force: true });
  // The library's own write takes no stream, and ignores a short write to a full disk. So its hook fills the file.
  const fill = (temporary: string): void | Promise<void> =>
    typeof content === 'string' ? writeFileSync(temporary, content) : pipeline(content, createWriteStream(temporary));
  return writeFileAtomic(path, undefined as never, { tmpfileCreated: fill });
}
