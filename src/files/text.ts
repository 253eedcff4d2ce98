import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError, messageOf } from '../core/errors.js';
import { type TextOptions, toUtf8 } from './encoding.js';

const MEGABYTE = 2 ** 20;

/** A text file as clean text. `maxBytes` defaults to 10 MB. */
export function readTextFile(path: string, maxBytes = 10 * MEGABYTE, options: TextOptions = {}): string {
  return decodeText(readBytes(path, maxBytes), path, options);
}

/** Text with no BOM and with `\n` line ends. `name` is for messages. */
export function decodeText(bytes: Uint8Array, name: string, options: TextOptions = {}): string {
  return toUtf8(bytes, name, options)
    .toString()
    .replace(/\r+\n|\r/g, '\n');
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
