import type { NativeConnection } from '@temporalio/worker';
import { SharedEndpoints } from '../activities/shared-endpoints.js';
import type { Cluster } from '../temporal/cluster.js';
import { connectWorker } from './connection.js';
import { WorkflowThreads } from './workflow-threads.js';

/** What is costly to start, or must be one for all: a client's jobs each poll their own queue, and share these. */
export class SharedParts {
  readonly threads = new WorkflowThreads();
  readonly endpoints = new SharedEndpoints();
  private connection?: Promise<NativeConnection>;

  /** Each connection has an AsyncLocalStorage, and on Node 20 each of those makes every promise larger and slower. */
  connect({ connectionOptions }: Cluster): Promise<NativeConnection> {
    this.connection ??= connectWorker(connectionOptions).catch((error) => {
      this.connection = undefined;
      throw error;
    });
    return this.connection;
  }

  /** Call it once the workers have stopped. */
  async close(): Promise<void> {
    await Promise.all([this.threads.close(), this.connection?.then((connection) => connection.close())]);
  }
}
