import { InputError, messageOf } from '../../core/errors.js';
import type { BatchHeader, Header } from '../../core/job/batch.js';
import { jobIdOf } from '../../core/job/ids.js';
import { gapsOf } from '../../store/gaps.js';
import { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import type { Setup } from '../setup.js';
import type { LazyConnection } from './connection.js';
import type { Hosting } from './hosting.js';
import { withLiveness } from './own-queue.js';

/** Looks up runs and batches. */
export class Jobs {
  constructor(
    private readonly store: RunStore,
    private readonly hosting: Hosting,
    private readonly connection: LazyConnection,
    private readonly setup: Setup,
  ) {}

  /** The job's current header, with its record in the store. Null if there is no such job. */
  find(id: string): Promise<Header | null> {
    return this.hosting.find(id);
  }

  async require(id: string): Promise<Header> {
    const header = await this.find(id);
    if (!header)
      throw new InputError(`There is no run or batch ${JSON.stringify(id)}. "autoreason list" shows the ids.`, {
        code: 'not-found',
      });
    return header;
  }

  /** The batch whose row this names. Null if it names no row. */
  async batchOf(name: string): Promise<BatchHeader | null> {
    const job = jobIdOf(name) === name ? null : await this.find(jobIdOf(name));
    return job?.kind === 'batch' ? job : null;
  }

  /** Brings the store's record of one row up to date, and joins its sections if they have ended. */
  async syncRow(states: RowStates, key: number): Promise<void> {
    await this.hosting.syncRows(states, [key]);
    await this.closeDocuments(states, [key]);
  }

  /** A batch's header, once the store has every row that has ended. */
  async syncedBatch(id: string): Promise<BatchHeader> {
    const header = await this.hosting.syncBatch((await this.require(id)) as BatchHeader);
    if (header.bySection) await this.closeDocuments(new RowStates(this.store, header));
    return header;
  }

  /** In a batch that is refined by section, joins and checks those of these rows that have ended. Default: all rows. */
  async closeDocuments(states: RowStates, keys?: number[]): Promise<void> {
    if (!states.batch.bySection) return;
    const { closeDocuments } = await import('../read/documents.js');
    await closeDocuments({ setup: this.setup, store: this.store }, states, keys);
  }

  /** Mends these jobs' records from Temporal. A call that cannot be mended, the record names. */
  async mendRecords(ids: string[]): Promise<void> {
    const damaged = ids.filter((id) => gapsOf(this.store, id));
    if (damaged.length === 0) return;
    const { mendRecords } = await import('./sync.js');
    await mendRecords(this.connection, this.store, damaged).catch((error) =>
      this.setup.log(`What the run store lacks could not be fetched from Temporal: ${messageOf(error)}`),
    );
  }

  /** Runs and batches, newest first, without the batches' rows. */
  async list(): Promise<Header[]> {
    // First, because it may bring the store up to date.
    const remote = await this.hosting.remoteHeaders();
    const stored = this.store.headers((error) => this.setup.log(messageOf(error)));
    const byId = new Map([...stored, ...remote].map((header) => [header.id, header]));
    return [...byId.values()]
      .map((header) => withLiveness(this.store, header))
      .sort((a, b) => (a.startedAt < b.startedAt ? 1 : -1));
  }
}
