import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';

/** A lock that the operating system frees when its holder dies, so it is never stale. */
export interface Lock {
  /** A child process that inherits this holds the lock too. */
  descriptor: number;
  release(): void;
}

function take(path: string, shared: boolean): Lock | null {
  mkdirSync(dirname(path), { recursive: true });
  const descriptor = openSync(path, 'a+');
  let open = true;
  const release = (): void => {
    if (open) closeSync(descriptor);
    open = false;
  };
  if (tryLock(descriptor, { shared })) return { descriptor, release };
  release();
  return null;
}

/** Null if another holder keeps the lock for `timeoutMs`. The default outlasts the brief hold by `isLocked`. */
export async function acquireLock(path: string, timeoutMs = 100): Promise<Lock | null> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const lock = take(path, false);
    if (lock || Date.now() >= deadline) return lock;
    await sleep(25);
  }
}

/** A lock that many may hold at once. It waits while someone holds the exclusive one. */
export async function shareLock(path: string): Promise<Lock> {
  for (;;) {
    const lock = take(path, true);
    if (lock) return lock;
    await sleep(25);
  }
}

export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const lock = await acquireLock(path, Number.POSITIVE_INFINITY);
  try {
    return await work();
  } finally {
    lock?.release();
  }
}

/** Whether someone holds the exclusive lock. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const probe = take(path, true);
  probe?.release();
  return probe === null;
}
