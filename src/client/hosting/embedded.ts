import type { BatchHeader, Header } from '../../core/job/batch.js';
import { isDiskFull } from '../../files/disk.js';
import { addressesOf, EMBEDDED_NAMESPACE, runningServer } from '../../local/server/record.js';
import type { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import { type LazyConnection, workflowsPage } from './connection.js';
import type { ClusterCalls, Hosting } from './hosting.js';
import { ownQueue, withLiveness } from './own-queue.js';
import type { Workers } from './workers.js';

/** On the embedded server, workers write to this client's store, so only an unconfirmed end or start needs Temporal. */
export class EmbeddedHosting implements Hosting {
  readonly name = 'embedded server';
  readonly hasSharedWorkers = false;
  readonly storesEveryRow = true;

  constructor(
    private readonly store: RunStore,
    private readonly connection: LazyConnection,
    private readonly workers: Workers,
    private readonly home: string,
  ) {}

  defaultQueue(id: string): string {
    return ownQueue(id);
  }

  async find(id: string): Promise<Header | null> {
    if (this.store.hasUnconfirmedEnd(id)) await this.settleEnds([id]);
    let header = this.store.header(id);
    // A running server may have a job that no worker has recorded yet. A look-up never starts the server.
    if (!header && runningServer(this.home)) {
      const { syncJob } = await import('./sync.js');
      header = await syncJob(this.connection, this.store, id);
    } else if (header && this.store.mayBeRelaunched(header) && this.canAskTemporal()) {
      header = await this.relaunched(header);
    }
    return header && withLiveness(this.store, header);
  }

  async peek(ids: string[]): Promise<(Header | null)[]> {
    return ids.map((id) => this.store.header(id));
  }

  async remoteHeaders(): Promise<Header[]> {
    await this.settleEnds(this.store.jobsWithUnconfirmedEnd());
    return [];
  }

  syncRows(states: RowStates, keys: number[]): Promise<void> {
    return this.settleEnds(states.unconfirmed(keys));
  }

  async syncBatch(header: BatchHeader): Promise<BatchHeader> {
    await this.settleEnds(this.store.rowsWithUnconfirmedEnd(header.id));
    return header;
  }

  async syncCalls(): Promise<ClusterCalls> {
    return { fetched: new Map(), listed: [] };
  }

  async uiAddress(): Promise<string | undefined> {
    const server = runningServer(this.home);
    return server ? workflowsPage(addressesOf(server).uiUrl, EMBEDDED_NAMESPACE) : undefined;
  }

  /** Only one process at a time runs a job's worker, so that process is the writer. */
  writesOutput(id: string): boolean {
    return this.workers.of(id) !== undefined;
  }

  /** The header of the job's new execution, for as long as the store still shows the end of the last one. */
  private async relaunched({ id, sequence }: Header): Promise<Header | null> {
    const [{ client }, { latestExecution }] = await Promise.all([this.connection.open(), import('./executions.js')]);
    const execution = await latestExecution(client, id);
    return execution?.isOpen && execution.header.sequence === sequence ? execution.header : this.store.header(id);
  }

  /** With no server running, or no room, the store stays behind, and the job reads as interrupted until it is resumed. */
  private async settleEnds(ids: string[]): Promise<void> {
    if (ids.length === 0 || !this.canAskTemporal()) return;
    const { syncEnds } = await import('./sync.js');
    await syncEnds(this.connection, this.store, ids);
  }

  private canAskTemporal(): boolean {
    return !this.connection.closed.aborted && Boolean(runningServer(this.home)) && !isDiskFull(this.home);
  }
}
