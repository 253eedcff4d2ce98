import { InputError, messageOf } from '../../core/errors.js';
import type { BatchHeader, Header } from '../../core/job/batch.js';
import type { RunStore } from '../../store/store.js';
import type { Hosting } from './hosting.js';
import { withLiveness } from './own-queue.js';

/** Looks up runs and batches. */
export class Jobs {
  constructor(
    private readonly store: RunStore,
    private readonly hosting: Hosting,
    private readonly log: (line: string) => void,
  ) {}

  /** The job's current header, with its record in the store. Null if there is no such job. */
  find(id: string): Promise<Header | null> {
    return this.hosting.find(id);
  }

  async require(id: string): Promise<Header> {
    const header = await this.find(id);
    if (!header)
      throw new InputError(`There is no run or batch ${JSON.stringify(id)}. "autoreason list" shows the ids.`);
    return header;
  }

  /** A batch's header, once the store has every row that has ended. */
  async syncedBatch(id: string): Promise<BatchHeader> {
    return this.hosting.syncBatch((await this.require(id)) as BatchHeader);
  }

  /** Runs and batches, newest first, without the batches' rows. */
  async list(): Promise<Header[]> {
    // First, because it may bring the store up to date.
    const remote = await this.hosting.remoteHeaders();
    const stored = this.store.headers((error) => this.log(messageOf(error)));
    const byId = new Map([...stored, ...remote].map((header) => [header.id, header]));
    return [...byId.values()]
      .map((header) => withLiveness(this.store, header))
      .sort((a, b) => (a.startedAt < b.startedAt ? 1 : -1));
  }
}
