import { createWriteStream } from 'node:fs';
import { mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** Writes a file that may not fit in memory. A reader sees the old file or the new one, never a part. */
export async function writeStreamed(
  destination: string,
  chunks: Iterable<string> | AsyncIterable<string>,
  followLinks = true,
): Promise<void> {
  // A device or a pipe, such as /dev/stdout, must be written to and not replaced; so must what a link points to.
  const existing = await stat(destination).catch(() => null);
  if (followLinks && existing && !existing.isFile()) return pipeline(chunks, createWriteStream(destination));
  const path = existing && followLinks ? await realpath(destination) : destination;
  await mkdir(dirname(path), { recursive: true });
  const staged = join(
    dirname(path),
    `.${basename(path).slice(0, 60)}.${process.pid}.${Math.random().toString(36).slice(2)}`,
  );
  try {
    await pipeline(chunks, createWriteStream(staged, { flush: true }));
    await rename(staged, path);
  } finally {
    await rm(staged, { force: true });
  }
}
