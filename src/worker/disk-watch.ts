import { isDiskLow, lowDiskMessage } from '../files/disk.js';

const POLL_MS = 1000;

/** Says once when the home's disk fills, and once when it has room again. Gives the function that ends the watch. */
export function watchDisk(home: string, log: (line: string) => void): () => void {
  let wasLow = false;
  const timer = setInterval(() => {
    if (isDiskLow(home) === wasLow) return;
    wasLow = !wasLow;
    log(
      wasLow
        ? `${lowDiskMessage(home)} No call is sent until you free some space; the work then goes on by itself.`
        : 'The disk has room again, and the work goes on.',
    );
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
