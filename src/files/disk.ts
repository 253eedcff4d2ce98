import { type StatsFs, statfsSync } from 'node:fs';
import { SetupError } from '../core/errors.js';

/** With less room than this no call is sent, so that the answers to those in flight can still be written. */
const ROOM_FOR_CALLS = 16_000_000;
/** With less than this, Temporal cannot be relied on to record anything. */
const ROOM_FOR_ANYTHING = 1_000_000;

export function isDiskLow(folder: string): boolean {
  return freeBytes(folder) < ROOM_FOR_CALLS;
}

export function isDiskFull(folder: string): boolean {
  return freeBytes(folder) < ROOM_FOR_ANYTHING;
}

export function lowDiskMessage(folder: string): string {
  return `The disk that holds ${folder} is full, or has less than ${ROOM_FOR_CALLS / 1e6} MB free.`;
}

export function assertDiskNotFull(folder: string): void {
  if (isDiskFull(folder)) throw new SetupError(`${lowDiskMessage(folder)} Free some space, and run the command again.`);
}

/** Infinite if it is unknown. A file system that counts no blocks, or no files, reports zero of them in all. */
function freeBytes(folder: string): number {
  let disk: StatsFs;
  try {
    disk = statfsSync(folder);
  } catch {
    return Number.POSITIVE_INFINITY;
  }
  if (disk.files > 0 && disk.ffree === 0) return 0;
  return disk.blocks > 0 ? disk.bavail * disk.bsize : Number.POSITIVE_INFINITY;
}
