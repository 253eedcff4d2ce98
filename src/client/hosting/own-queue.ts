import { join } from 'node:path';
import type { Header } from '../../core/job/batch.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isLocked } from '../../files/lock.js';
import type { RunStore } from '../../store/store.js';

/** The task queue of a job that has a worker to itself. */
export function ownQueue(id: string): string {
  return `autoreason-job-${jobIdOf(id)}`;
}

/** The lock that a job's own worker holds while it runs. */
export function workerLock(store: RunStore, id: string): string {
  return join(store.folderOf(jobIdOf(id)), 'worker.lock');
}

/** Whether the job has a queue to itself and nothing serves it. Temporal's poller list still shows a killed worker. */
export function lacksWorker(store: RunStore, { id, taskQueue }: Header): boolean {
  return taskQueue === ownQueue(id) && !isLocked(workerLock(store, id));
}

/** Reports a running job that lacks its worker as interrupted. */
export function withLiveness<Kind extends Header>(store: RunStore, header: Kind): Kind {
  return header.status === 'running' && lacksWorker(store, header) ? { ...header, status: 'interrupted' } : header;
}

/** The lock that a process holds while it uploads a batch's pages. */
export function rowsLock(store: RunStore, id: string): string {
  return `${workerLock(store, id)}.rows`;
}
