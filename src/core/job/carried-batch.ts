// What one execution of a batch hands to the next, so that its rows outlive continue-as-new.
import type { Amount } from '../budget/usage.js';
import { payloadBytes } from '../limits.js';
import type { Park } from './calls.js';
import type { StopReason } from './record.js';

type RowKey = number | string;

/** A signal for every row under way. */
export type Broadcast = [name: string, ...args: unknown[]];

export interface CarriedBatch {
  /** Oldest first. */
  rows: PackedRow[];
  /** Rows that have reported their end, and whose workflows have not been seen to close. */
  closing: RowKey[];
  broadcasts: Broadcast[];
  watchdogId?: string;
  paused: boolean;
  parked: Park | null;
  failedProbes: number;
  consecutiveFailures: number;
  halt: StopReason | null;
  error?: string;
  termsVersion: number;
  hasRefused: boolean;
}

/** A row's share of the budget. All amounts are the row's totals. */
export interface Lease {
  /** What it had been charged when it started, if it had ended before. */
  before: Amount;
  /** What it had been charged when it last said. */
  charged: Amount;
  allowance: Amount;
}

export interface AllowanceRequest {
  need: Amount;
  /** The row has calls in flight, so it can do without. */
  isAhead: boolean;
}

export interface CarriedRow {
  key: RowKey;
  ageMs: number;
  /** How many of the latest broadcasts it has yet to be sent. */
  unsent: number;
  isParked: boolean;
  isRecalled: boolean;
  lease: Lease;
  request?: AllowanceRequest;
}

type PackedAmount = [calls: number, tokens: number, cost: number];
/** A row that has asked for more holds only what it has been charged, so its need takes its allowance's place. */
export type PackedRow = [
  key: RowKey,
  ageMs: number,
  unsent: number,
  flags: number,
  before: PackedAmount,
  charged: PackedAmount,
  allowanceOrNeed: PackedAmount,
];

const FLAGS = { parked: 1, recalled: 2, asks: 4, ahead: 8 };
/** The most that a packed row takes. */
export const PACKED_ROW_BYTES = 180;
/** The rest of Temporal's 2 MB is for the header, and for the steering of one execution. */
const MOST_INPUT_BYTES = 1_900_000;

/** How many rows fit in one input beside these values. */
export function mostCarriedRows(beside: unknown): number {
  return Math.max(1, Math.floor((MOST_INPUT_BYTES - payloadBytes(beside)) / PACKED_ROW_BYTES));
}

export function packRow({ key, ageMs, unsent, isParked, isRecalled, lease, request }: CarriedRow): PackedRow {
  const flags =
    (isParked ? FLAGS.parked : 0) |
    (isRecalled ? FLAGS.recalled : 0) |
    (request ? FLAGS.asks : 0) |
    (request?.isAhead ? FLAGS.ahead : 0);
  return [key, ageMs, unsent, flags, pack(lease.before), pack(lease.charged), pack(request?.need ?? lease.allowance)];
}

export function unpackRow([key, ageMs, unsent, flags, before, charged, allowanceOrNeed]: PackedRow): CarriedRow {
  const has = (flag: number): boolean => (flags & flag) !== 0;
  return {
    key,
    ageMs,
    unsent,
    isParked: has(FLAGS.parked),
    isRecalled: has(FLAGS.recalled),
    lease: {
      before: unpack(before),
      charged: unpack(charged),
      allowance: unpack(has(FLAGS.asks) ? charged : allowanceOrNeed),
    },
    request: has(FLAGS.asks) ? { need: unpack(allowanceOrNeed), isAhead: has(FLAGS.ahead) } : undefined,
  };
}

function pack({ calls, tokens, cost }: Amount): PackedAmount {
  return [calls, tokens, cost];
}

function unpack([calls, tokens, cost]: PackedAmount): Amount {
  return { calls, tokens, cost };
}
