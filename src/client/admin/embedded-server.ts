import { acquireLock } from '../../files/lock.js';
import { addressesOf, EMBEDDED_NAMESPACE, runningServer, serverPaths } from '../../local/server/record.js';
import type { LazyConnection } from '../hosting/connection.js';
import type { Setup } from '../setup.js';

export type ServerStatus =
  | { running: false }
  | { running: true; address: string; namespace: string; uiUrl: string; pid: number; version: string; folder: string };

/** The Temporal server that a home starts by itself. */
export class EmbeddedServer {
  /** @internal */
  constructor(
    private readonly setup: Setup,
    private readonly connection: LazyConnection,
  ) {}

  status(): ServerStatus {
    const { home } = this.setup;
    const server = runningServer(home);
    if (!server) return { running: false };
    const { pid, version } = server;
    return {
      running: true,
      ...addressesOf(server),
      namespace: EMBEDDED_NAMESPACE,
      pid,
      version,
      folder: serverPaths(home).folder,
    };
  }

  /** `inUse` says that some client or worker is still connected, and will start it again. */
  async stop(): Promise<{ stopped: boolean; inUse: boolean }> {
    const { home } = this.setup;
    if (!runningServer(home)) return { stopped: false, inUse: false };
    const { stopServer } = await import('../../local/server/ensure.js');
    const stopped = await stopServer(home);
    const alone = await acquireLock(serverPaths(home).usersLock);
    alone?.release();
    return { stopped, inUse: !alone };
  }

  /**
   * Gives back all the free space of its database, and leaves it stopped. False, and it does nothing, while any client
   * or worker is connected, so close this one first.
   */
  async compact(): Promise<boolean> {
    const { home, env, log } = this.setup;
    return (await import('../../local/server/compact.js')).compactServer(home, env, log);
  }

  /** The UI's list of workflows. It starts the server if need be. For a cluster, it needs AUTOREASON_UI_URL. */
  uiAddress(): Promise<string | undefined> {
    return this.connection.uiAddress();
  }
}
