import { isDiskLow, lowDiskMessage } from '../files/disk.js';

/** Longer than the drain of a job's own worker. */
const GIVE_UP_AFTER_MS = 5000;

/**
 * For a process that has been told to end. A worker stops only once it has recorded its work, which on a full disk is
 * never, so `exit` is then called with the reason.
 */
export function exitIfDiskIsFull(home: string, exit: (reason: string) => void): void {
  setTimeout(() => {
    if (isDiskLow(home)) exit(`${lowDiskMessage(home)} An answer that could not be written counts as lost.`);
    else exitIfDiskIsFull(home, exit);
  }, GIVE_UP_AFTER_MS).unref();
}
