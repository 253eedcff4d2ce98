import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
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
  const log = existsSync(join(folder, FILE)) ? readFileSync(join(folder, FILE)) : Buffer.alloc(0);
  const byNumber = new Map<number, CallRecord>();
  for (let start = 0, end = 0; start < log.length; start = end + 1) {
    const next = log.indexOf(NEWLINE, start);
    end = next === -1 ? log.length : next;
    const call = parseJson(log.toString('utf8', start, end)) as CallRecord | undefined;
    if (call) byNumber.set(call.request.number, call);
  }
  return byNumber;
}
