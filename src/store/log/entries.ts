// The lines of a job's log.
import { join } from 'node:path';
import type { Amount } from '../../core/budget/usage.js';
import type { CallRequest, CallResult } from '../../core/job/calls.js';
import type { Packed } from './packing.js';

/** Written just before a request goes out, so that the store bounds what was spent even if no answer is logged. */
export interface SentCall extends Pick<CallRequest, 'number' | 'pass' | 'step' | 'model'> {
  /** The most that it can use. */
  reserve: Amount;
  /** When it was sent, in ISO 8601. */
  at?: string;
  /** It waits at its provider, so its answer outlasts its worker. */
  isBatched?: true;
}

/** Takes back the call's `SentCall`: the request was refused, or never left. */
export interface UnbilledCall {
  number: number;
  unbilled: true;
}

/** What a line says of its value without being unpacked. A checkpoint's number is its sequence, and a spec's is 0. */
export type Label = { kind: 'spec' | 'checkpoint'; number: number } | ({ kind: 'call' } & CallLabel);

export interface CallLabel extends Pick<CallResult, 'usage' | 'cost' | 'at'> {
  number: number;
  model?: string;
}

export type PackedEntry = Label & Packed;

export type Entry = PackedEntry | ({ kind: 'sent' } & (SentCall | UnbilledCall));

export function isPacked(entry: Entry): entry is PackedEntry {
  return entry.kind !== 'sent';
}

export function logPath(folder: string): string {
  return join(folder, 'log.jsonl');
}
