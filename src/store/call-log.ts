import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CallRecord } from '../core/job/record.js';
import { parseJson } from '../core/replies/json.js';

const FILE = 'calls.jsonl';
const NEWLINE = 10;

/** Each line opens with its line break, so a write that a crash cuts short spoils no other. */
export function appendCall(folder: string, call: CallRecord): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  appendFileSync(join(folder, FILE), `\n${JSON.stringify(call)}`);
}

/** The calls by number. The log may hold some that no checkpoint lists, whose answers never reached Temporal. */
export function readCalls(folder: string): Map<number, CallRecord> {
  return new Map(callsAfter(folder, 0).calls.map((call) => [call.request.number, call]));
}

/** The calls from byte `offset` on, and where to read on from. A last line that is still being written is left for then. */
export function callsAfter(folder: string, offset: number): { calls: CallRecord[]; end: number } {
  const log = bytesAfter(join(folder, FILE), offset);
  const calls: CallRecord[] = [];
  let end = offset;
  for (let start = 0, next = 0; start < log.length; start = next + 1) {
    const found = log.indexOf(NEWLINE, start);
    next = found === -1 ? log.length : found;
    const call = parseJson(log.toString('utf8', start, next)) as CallRecord | undefined;
    if (!call) continue;
    calls.push(call);
    end = offset + next;
  }
  return { calls, end };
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
