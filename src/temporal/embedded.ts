import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isGrpcServiceError, NamespaceNotFoundError, WorkflowNotFoundError } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { messageOf } from '../core/errors.js';
import { assertDiskNotFull, isDiskFull } from '../files/disk.js';
import { type Environment, homeFolder } from '../files/folders.js';
import { shareLock } from '../files/lock.js';
import { ensureServer } from '../local/server/ensure.js';
import { addressesOf, EMBEDDED_NAMESPACE, runningServer, serverPaths } from '../local/server/record.js';
import { type Cluster, type ConnectOptions, connect, dataConverterFor } from './cluster.js';
import { addSearchAttributes } from './search-attributes.js';

/** The server's own default deletes a finished run after a day, and raising it later does not save the run. */
const RETENTION_SECONDS = 10 * 365 * 86_400;
const GRPC_ALREADY_EXISTS = 6;
const WATCHDOG_MS = 1000;
const SERVER_REPLACED =
  'The embedded server has been replaced by one that this process cannot reach. End this process, and resume its jobs.';

/** Connects to the home's embedded server, and starts it if it is not running. */
export async function connectToEmbedded(env: Environment, options: ConnectOptions): Promise<Cluster> {
  const dataConverter = await dataConverterFor(options);
  const { log } = options;
  const home = homeFolder(env);
  assertDiskNotFull(home);
  const use = await shareLock(serverPaths(home).usersLock);
  let open = true;
  try {
    const { address, uiUrl } = addressesOf(await ensureServer(home, env, log));
    const cluster = await connect({ address }, EMBEDDED_NAMESPACE, dataConverter, 60_000);
    await ensureNamespace(cluster.client);
    await addSearchAttributes(cluster.client);
    // Each process that uses the server restarts it if it dies.
    const watchdog = (async (): Promise<void> => {
      for (; open; await sleep(WATCHDOG_MS, undefined, { ref: false })) {
        if (!runningServer(home) && !isDiskFull(home))
          await ensureServer(home, env, log).catch((error) => log(messageOf(error)));
        const server = runningServer(home);
        if (server && addressesOf(server).address !== address) return log(SERVER_REPLACED);
      }
    })();
    watchdog.catch((error) => log(messageOf(error)));
    const close = async (): Promise<void> => {
      open = false;
      await cluster.close();
      use.release();
    };
    return { ...cluster, uiUrl, close };
  } catch (error) {
    use.release();
    throw error;
  }
}

async function ensureNamespace(client: Client): Promise<void> {
  // A new namespace takes a moment to reach the server's caches, so the test is whether a workflow can be looked for.
  const isUsable = (): Promise<boolean> =>
    client.workflow
      .getHandle('namespace-probe')
      .describe()
      .then(
        () => true,
        (error) => {
          if (error instanceof WorkflowNotFoundError || error instanceof NamespaceNotFoundError)
            return error instanceof WorkflowNotFoundError;
          throw error;
        },
      );
  if (await isUsable()) return;
  const request = { namespace: EMBEDDED_NAMESPACE, workflowExecutionRetentionPeriod: msToTs(RETENTION_SECONDS * 1000) };
  await client.workflowService.registerNamespace(request).catch((error) => {
    if (!isGrpcServiceError(error) || error.code !== GRPC_ALREADY_EXISTS) throw error;
  });
  while (!(await isUsable())) await sleep(50);
}
