import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../core/errors.js';

/** Content in chunks. Each call reads it again from the start, so that none of it need stay in memory. */
export type Bytes = () => Iterable<Buffer>;

export const MEGABYTE = 2 ** 20;
const CHUNK_BYTES = 65_536;

export function bytesOf(content: Uint8Array): Bytes {
  return function* () {
    for (let start = 0; start < content.length; start += CHUNK_BYTES) {
      yield Buffer.from(content.buffer, content.byteOffset + start, Math.min(CHUNK_BYTES, content.length - start));
    }
  };
}

export function firstChunk(bytes: Bytes): Buffer {
  const [chunk = Buffer.alloc(0)] = bytes();
  return chunk;
}

/** Everything in one buffer, or null as soon as it passes the limit. */
export function joined(bytes: Bytes, maxBytes: number): Buffer | null {
  const chunks: Buffer[] = [];
  let length = 0;
  for (const chunk of bytes()) {
    length += chunk.length;
    if (length > maxBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A large file stays on the disk. A pipe can be read only once, so it is held in memory. */
export function openBytes(path: string, maxBytes: number): Bytes {
  const stats = reading(path, () => statSync(path));
  if (stats.size > maxBytes) throw tooLarge(path, maxBytes);
  return stats.isFile() && stats.size > MEGABYTE ? () => chunksOfFile(path) : bytesOf(readBytes(path, maxBytes));
}

export function* chunksOfFile(path: string): Generator<Buffer> {
  const descriptor = reading(path, () => openSync(path, 'r'));
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const count = reading(path, () => readSync(descriptor, chunk));
      if (count === 0) return;
      yield chunk.subarray(0, count);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The bytes of a file or a pipe. A file past the limit is refused unread. */
export function readBytes(path: string, maxBytes: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const { size } = fstatSync(descriptor);
    // A pipe has no size. The system commits only the pages of the buffer that get written.
    const buffer = Buffer.allocUnsafe(size > maxBytes ? 0 : (size || maxBytes) + 1);
    let length = 0;
    while (length < buffer.length) {
      const count = readSync(descriptor, buffer, length, buffer.length - length, null);
      if (count === 0) break;
      length += count;
    }
    if (Math.max(size, length) <= maxBytes) return buffer.subarray(0, length);
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  throw tooLarge(path, maxBytes);
}

export function tooLarge(name: string, maxBytes: number): InputError {
  const limit = maxBytes >= MEGABYTE ? `${+(maxBytes / MEGABYTE).toFixed(1)} MB` : `${maxBytes} bytes`;
  return new InputError(`${name} is larger than the limit of ${limit}. Split it into smaller parts.`);
}

export function unreadable(path: string, error: unknown): InputError {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return new InputError(`${path} does not exist. Check the path.`);
  if (code === 'EISDIR') return new InputError(`${path} is a folder. Give a text file.`);
  return new InputError(`Cannot read ${path} (${messageOf(error)}). Check the path and its permissions.`);
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw unreadable(path, error);
  }
}
