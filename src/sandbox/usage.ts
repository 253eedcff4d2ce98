import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { MEGABYTE } from '../files/bytes.js';
import type { Limits } from './job.js';

type Usage = Pick<Limits, 'memoryMb' | 'processes' | 'diskMb'>;

/** The limit that a process tree exceeds, if any. `mounts` are its writable folders. It needs /proc to find one. */
export function capExceeded(root: number, mounts: readonly string[], limits: Limits): keyof Usage | undefined {
  const usage: Usage = { processes: 0, memoryMb: 0, diskMb: 0 };
  const tree = [root];
  for (const pid of tree) {
    const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
    usage.processes += threads.length;
    let kilobytes = 0;
    for (const thread of threads) {
      const read = (name: string): string =>
        unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/${name}`, 'utf8'), '');
      tree.push(...read('children').split(' ').filter(Boolean).map(Number));
      // Every live thread reports the whole process's memory, and the main thread may have exited.
      kilobytes ||= [...read('status').matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)].reduce(
        (sum, m) => sum + Number(m[1]),
        0,
      );
    }
    usage.memoryMb += kilobytes / 1024;
  }
  // The root is bubblewrap, outside the sandbox; its first child is inside.
  for (const mount of mounts) {
    const disk = unlessGone(() => statfsSync(`/proc/${tree[1]}/root${mount}`), undefined);
    if (disk) usage.diskMb += ((disk.blocks - disk.bfree) * disk.bsize) / MEGABYTE;
  }
  return (Object.keys(usage) as (keyof Usage)[]).find((cap) => usage[cap] > limits[cap]);
}

function unlessGone<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
