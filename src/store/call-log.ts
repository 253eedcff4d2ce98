import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Amount } from '../core/budget/usage.js';
import type { CallRequest } from '../core/job/calls.js';
import type { CallRecord } from '../core/job/record.js';
import { parseJson } from '../core/replies/json.js';

const ANSWERED = 'calls.jsonl';
const SENT = 'sent.jsonl';
const NEWLINE = 10;

/** Written just before a request goes out, so that the store bounds what was spent even if no answer is logged. */
export interface SentCall extends Pick<CallRequest, 'number' | 'pass' | 'step' | 'model'> {
  /** The most that it can use. */
  reserve: Amount;
}

/** Takes back the call's `SentCall`: the request was refused, or never left. */
export interface UnbilledCall {
  number: number;
  unbilled: true;
}

export function appendCall(folder: string, call: CallRecord): void {
  appendLine(folder, ANSWERED, call);
}

/** The calls by number. The log may hold some that no checkpoint lists, whose answers never reached Temporal. */
export function readCalls(folder: string): Map<number, CallRecord> {
  return new Map(callsAfter(folder, 0).calls.map((call) => [call.request.number, call]));
}

/** The calls from byte `offset` on, and where to read on from. */
export function callsAfter(folder: string, offset: number): { calls: CallRecord[]; end: number } {
  const { lines, end } = linesAfter<CallRecord>(join(folder, ANSWERED), offset);
  return { calls: lines, end };
}

export function appendSent(folder: string, line: SentCall | UnbilledCall): void {
  appendLine(folder, SENT, line);
}

/** By number, the calls that a provider may have billed. */
export function readSent(folder: string): Map<number, SentCall> {
  const byNumber = new Map<number, SentCall>();
  for (const line of linesAfter<SentCall | UnbilledCall>(join(folder, SENT), 0).lines) {
    if ('unbilled' in line) byNumber.delete(line.number);
    else byNumber.set(line.number, line);
  }
  return byNumber;
}

/** Each line opens with its line break, so a write that a crash or a full disk cuts short spoils no other. */
function appendLine(folder: string, file: string, value: object): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  appendFileSync(join(folder, file), `\n${JSON.stringify(value)}`);
}

/** A last line that is still being written is left for the next reading. */
function linesAfter<Line>(path: string, offset: number): { lines: Line[]; end: number } {
  const log = bytesAfter(path, offset);
  const lines: Line[] = [];
  let end = offset;
  for (let start = 0, next = 0; start < log.length; start = next + 1) {
    const found = log.indexOf(NEWLINE, start);
    next = found === -1 ? log.length : found;
    const line = parseJson(log.toString('utf8', start, next)) as Line | undefined;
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
