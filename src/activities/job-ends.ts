import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Header } from '../core/job/batch.js';
import { HEADER_MEMO } from '../core/job/contract.js';
import { isFinished } from '../core/job/record.js';
import type { RunStore } from '../store/store.js';
import { inParallel } from '../temporal/in-parallel.js';
import { isNotFound } from '../temporal/not-found.js';

/** A workflow usually closes within the first wait. After the last, readers settle the end. */
const WAITS_MS = [100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600];
const SETTLE_AT_SHUTDOWN_MS = 3000;

/**
 * Settles a job's unconfirmed end, if it has one, with a single `describe`: the end becomes the job's header if the
 * workflow closed with it, and is dropped if the workflow was terminated. It stays while the workflow is open.
 */
export async function settleEnd(client: Client, store: RunStore, id: string): Promise<void> {
  const end = store.unconfirmedEnd(id);
  if (!end) return;
  const closedWith = await client.workflow
    .getHandle(id)
    .describe()
    .then(
      ({ status, memo }) => (status.name === 'RUNNING' ? null : { header: memo?.[HEADER_MEMO] as Header | undefined }),
      (error) => {
        // Temporal no longer has the workflow, so the store's end is the only record of it.
        if (isNotFound(error)) return { header: end };
        throw error;
      },
    );
  if (!closedWith) return;
  // The rows go first, so that a finished batch never lacks one.
  if (end.kind === 'batch') await settleEnds(client, store, store.rowsWithUnconfirmedEnd(id));
  const { header } = closedWith;
  if (header && isFinished(header.status)) store.confirmEnd(header);
  store.dropEnd(end);
}

export function settleEnds(client: Client, store: RunStore, ids: string[]): Promise<void> {
  return inParallel(ids, (id) => settleEnd(client, store, id));
}

/** Settles the ends that a worker has saved. A workflow closes only after the local activity that saves its end. */
export class EndWatcher {
  private readonly watched = new Map<string, Client>();
  private isClosed = false;

  constructor(private readonly store: RunStore) {}

  async watch(client: Client, id: string): Promise<void> {
    this.watched.set(id, client);
    for (const ms of WAITS_MS) {
      await sleep(ms, undefined, { ref: false });
      if (this.isClosed) return;
      await this.settle(client, id);
      if (!this.watched.has(id)) return;
    }
  }

  /** Call it once the worker has stopped, when every workflow that it will close has closed. */
  async close(): Promise<void> {
    this.isClosed = true;
    const deadline = Date.now() + SETTLE_AT_SHUTDOWN_MS;
    await inParallel([...this.watched], ([id, client]) => client.withDeadline(deadline, () => this.settle(client, id)));
  }

  private async settle(client: Client, id: string): Promise<void> {
    // After an error the end stays unconfirmed, for the next try or for a reader.
    await settleEnd(client, this.store, id).catch(() => {});
    if (!this.store.hasUnconfirmedEnd(id)) this.watched.delete(id);
  }
}
