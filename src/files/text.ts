import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { InputError, messageOf } from '../core/errors.js';

const MEGABYTE = 2 ** 20;
/** With fewer accented letters than this, a detector's choice among the Latin code pages is noise. */
const ENOUGH_ACCENTS = 40;
const BINARY_SIGNATURES = { '%PDF-': 'a PDF', 'PK\x03\x04': 'a Word, Excel or zip file' };

// The encoding libraries are loaded on first use, which plain UTF-8 never reaches.
const require = createRequire(import.meta.url);
const iconv = (): typeof import('iconv-lite') => require('iconv-lite');
const chardet = (): typeof import('chardet') => require('chardet');

/** A reader of many files can skip these and still stop at any other fault. */
export class NotTextError extends InputError {}

/** A text file as clean text. `maxBytes` defaults to 10 MB. */
export function readTextFile(path: string, maxBytes = 10 * MEGABYTE): string {
  return decodeText(readBytes(path, maxBytes), path);
}

/** Text with no BOM and with `\n` line ends. `name` is for messages; `encoding` is detected unless given. */
export function decodeText(bytes: Uint8Array, name: string, encoding?: string): string {
  return toUtf8(bytes, name, encoding)
    .toString()
    .replace(/\r+\n|\r/g, '\n');
}

/** The same text as UTF-8 with no BOM. Bytes that are UTF-8 already are not copied. */
export function toUtf8(bytes: Uint8Array, name: string, encoding?: string): Buffer {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const chosen = encodingOf(buffer, name, encoding);
  let utf8 = chosen === 'utf-8' && isUtf8(buffer) ? buffer : Buffer.from(iconv().decode(buffer, chosen));
  if (utf8.includes(0)) throw notText(name);
  if (utf8 !== buffer && !/^utf-?(16|32)/i.test(chosen) && utf8.includes('\uFFFD')) {
    throw new InputError(`${name} has bytes that are not valid ${chosen}. Save it again as UTF-8.`);
  }
  while (utf8.toString('hex', 0, 3) === 'efbbbf') utf8 = utf8.subarray(3);
  return utf8;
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

function notText(name: string, kind = 'a binary file'): InputError {
  return new NotTextError(`${name} is ${kind}, not text. Save it as plain text or Markdown.`);
}

function encodingOf(bytes: Buffer, name: string, given?: string): string {
  for (const [signature, kind] of Object.entries(BINARY_SIGNATURES)) {
    if (bytes.toString('latin1', 0, signature.length) === signature) throw notText(name, kind);
  }
  if (given !== undefined) {
    if (iconv().encodingExists(given)) return given;
    throw new InputError(`The encoding "${given}" is unknown. Use a name such as utf-8, windows-1252 or shift_jis.`);
  }
  if (bytes.includes(0) || /^(fffe|feff)/.test(bytes.toString('hex', 0, 2))) return wideEncodingOf(bytes, name);
  return isUtf8(bytes) ? 'utf-8' : legacyEncodingOf(bytes, name);
}

/** Zero bytes mean UTF-16 or UTF-32, if reading them that way leaves no control character. */
function wideEncodingOf(bytes: Buffer, name: string): string {
  const sample = bytes.subarray(0, 4096);
  const narrow = sample.toString();
  if (count(narrow, /\0/g) < narrow.length / 5 && !/[^\P{Cc}\s\0]|\uFFFD(?!$)/u.test(narrow)) {
    const line = bytes.toString('latin1', 0, bytes.indexOf(0)).split('\n').length;
    throw new InputError(`${name}, line ${line}: a NUL character stands in the text. Remove it.`);
  }
  const [best] = ['utf-16le', 'utf-16be', 'utf-32le', 'utf-32be']
    .map((encoding) => ({ encoding, text: iconv().decode(sample, encoding, { stripBOM: false }) }))
    .filter(({ text }) => !/[^\P{Cc}\s]|[\p{Cs}\uFFFD\uFFFE](?!$)/u.test(text))
    .map(({ encoding, text }) => ({ encoding, evidence: 9 * count(text, /^\uFEFF|[\n ]/g) + count(text, /[!-\xff]/g) }))
    .sort((a, b) => b.evidence - a.evidence);
  if (!best?.evidence || bytes.length % 2 === 1) throw notText(name);
  return best.encoding;
}

function legacyEncodingOf(bytes: Buffer, name: string): string {
  const first = bytes.findIndex((byte) => byte > 0x7f);
  const sample = bytes.subarray(Math.max(0, first - 1024), first + 65_536);
  const letters = sample.toString('latin1');
  if (count(letters, /[^\P{Cc}\s\x80-\x9f]/gu) > letters.length / 50) throw notText(name);

  const asUtf8 = sample.toString();
  if (count(asUtf8, /[\x80-\uFFFC]/g) > count(asUtf8, /\uFFFD/g)) {
    throw new InputError(`${name} mixes UTF-8 with another encoding. Save it again as UTF-8.`);
  }
  const [guess] = chardet().analyse(sample);
  // Western text has lone accents among ASCII letters; other scripts have whole runs of high bytes.
  const western = count(letters, /[\xc0-\xff]/g) < ENOUGH_ACCENTS && !/[\x80-\xff]{5}/.test(letters);
  const usable = guess !== undefined && !/^(ISO-8859-1$|UTF)/.test(guess.name) && iconv().encodingExists(guess.name);
  return western || !usable ? 'windows-1252' : guess.name;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
