import { messageOf, SetupError } from '../../core/errors.js';
import type { BatchHeader, Header } from '../../core/job/batch.js';
import { SHARED_QUEUE } from '../../core/job/contract.js';
import type { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import type { LazyConnection } from './connection.js';
import type { ClusterCalls, Hosting } from './hosting.js';
import { withLiveness } from './own-queue.js';

/** On a cluster, Temporal holds the only full record, and this client's store is a cache of it. */
export class ClusterHosting implements Hosting {
  readonly name = 'cluster';
  readonly hasSharedWorkers = true;
  readonly storesEveryRow = false;

  constructor(
    private readonly store: RunStore,
    private readonly connection: LazyConnection,
    private readonly log: (line: string) => void,
  ) {}

  defaultQueue(): string {
    return SHARED_QUEUE;
  }

  /** Falls back on the stored record if the cluster cannot be reached. */
  async find(id: string): Promise<Header | null> {
    const stored = this.store.header(id);
    try {
      const { syncJob } = await import('./sync.js');
      const header = (await syncJob(this.connection, this.store, id)) ?? stored;
      return header && withLiveness(this.store, header);
    } catch (error) {
      if (!stored || !(error instanceof SetupError)) throw error;
      this.log(`${messageOf(error)} This is the record as it was last fetched.`);
      return stored;
    }
  }

  /** Falls back on the stored headers if the cluster cannot be reached. */
  async peek(ids: string[]): Promise<(Header | null)[]> {
    const [cluster, { latestExecution }] = await Promise.all([
      this.connection.open().catch(() => null),
      import('./executions.js'),
    ]);
    const headers: (Header | null)[] = [];
    for (const id of ids)
      headers.push((cluster && (await latestExecution(cluster.client, id))?.header) ?? this.store.header(id));
    return headers;
  }

  async remoteHeaders(): Promise<Header[]> {
    const [{ client }, { listHeaders }] = await Promise.all([this.connection.open(), import('./executions.js')]);
    return (await listHeaders(client)).filter((header) => !this.store.wasPruned(header));
  }

  async syncRows(states: RowStates, keys: number[]): Promise<void> {
    const ids = states.unfinished(keys);
    if (ids.length === 0) return;
    const { syncClosedRuns } = await import('./sync.js');
    await syncClosedRuns(this.connection, this.store, ids);
  }

  async syncBatch(known: BatchHeader): Promise<BatchHeader> {
    const [{ withPages }, { RowStates }, { Manifest }] = await Promise.all([
      import('./pages.js'),
      import('../../store/row-states.js'),
      import('../../store/manifest.js'),
    ]);
    const header = await withPages(this.connection, this.store, known);
    await this.syncRows(new RowStates(this.store, header), new Manifest(this.store, header.id).keys());
    return header;
  }

  async syncCalls(since: number): Promise<ClusterCalls> {
    const [{ client }, { syncCalls }] = await Promise.all([this.connection.open(), import('./sync-calls.js')]);
    return syncCalls(client, this.store, since);
  }

  uiAddress(): Promise<string | undefined> {
    return this.connection.uiAddress().catch(() => undefined);
  }

  /** The workers cannot reach this machine's files. */
  writesOutput(): boolean {
    return true;
  }
}
