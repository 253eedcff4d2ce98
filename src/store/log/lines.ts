// A file of JSON lines that any number of processes append to.
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJson } from '../../core/replies/json.js';

const NEWLINE = 10;

/** Each line opens with its line break, so a write that a crash or a full disk cuts short spoils no other. */
export function appendLine(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendFileSync(path, `\n${JSON.stringify(value)}`);
}

/**
 * The lines from byte `offset` on, and where to read on from. A last line that is still being written is left.
 * `standIn` may give a line in place of a text that is no JSON.
 */
export function linesAfter<Line>(
  path: string,
  offset: number,
  standIn?: (text: string) => Line | undefined,
): { lines: Line[]; end: number } {
  const log = bytesAfter(path, offset);
  const lines: Line[] = [];
  let end = offset;
  for (let start = 0, next = 0; start < log.length; start = next + 1) {
    const found = log.indexOf(NEWLINE, start);
    next = found === -1 ? log.length : found;
    const text = log.toString('utf8', start, next);
    // A power cut may leave zeros in place of a later write, and so of the line break that it began with.
    const [written] = text.split('\0', 1);
    const line = written && ((parseJson(written) as Line | undefined) ?? standIn?.(text));
    if (!line) continue;
    lines.push(line);
    end = offset + next;
  }
  return { lines, end };
}

function bytesAfter(path: string, offset: number): Buffer {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size <= offset) return Buffer.alloc(0);
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(size - offset);
    return bytes.subarray(0, readSync(file, bytes, { position: offset }));
  } finally {
    closeSync(file);
  }
}
