import type { AsyncLocalStorage } from 'node:async_hooks';
import { NativeConnection } from '@temporalio/worker';
import { isLoopback } from '../config/providers.js';
import type { Cluster } from '../temporal/cluster.js';

type Options = Cluster['connectionOptions'];

/**
 * One connection for several workers. Each connection has an AsyncLocalStorage, and on Node 20 each of those makes every
 * promise of the process larger and slower.
 */
export class SharedConnection {
  private opened?: Promise<NativeConnection>;
  private users = 0;

  /** The connection closes when its last user leaves, because an open one keeps the process alive. */
  async join(options: Options): Promise<{ connection: NativeConnection; leave(): Promise<void> }> {
    this.opened ??= connectWorker(options);
    const { opened } = this;
    this.users++;
    const leave = async (): Promise<void> => {
      if (--this.users > 0) return;
      this.opened = undefined;
      await opened.then(close, () => {});
    };
    const connection = await opened.catch(async (error) => {
      await leave();
      throw error;
    });
    return { connection, leave };
  }
}

/** The SDK compresses every message. On loopback that saves nothing, and costs both ends time. */
export function connectWorker(options: Options): Promise<NativeConnection> {
  const url = `http://${options.address}`;
  const isLocal = URL.canParse(url) && isLoopback(url);
  return NativeConnection.connect({ ...options, ...(isLocal && { grpcCompression: { codec: 'none' } }) });
}

async function close(connection: NativeConnection): Promise<void> {
  await connection.close();
  // The SDK leaves this private storage enabled, so a service would gain one with each job.
  (connection as unknown as { callContextStorage?: AsyncLocalStorage<unknown> }).callContextStorage?.disable();
}
