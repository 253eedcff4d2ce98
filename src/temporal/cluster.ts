import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import {
  Client,
  Connection,
  type DataConverter,
  isGrpcServiceError,
  NamespaceNotFoundError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { msToTs, type PayloadCodec } from '@temporalio/common';
import type { NativeConnectionOptions } from '@temporalio/worker';
import type { Config } from '../config/config.js';
import { InputError, messageOf, SetupError } from '../core/errors.js';
import { type Environment, homeFolder, usesCluster } from '../files/folders.js';
import { shareLock } from '../files/lock.js';
import { ensureServer } from '../local/server/ensure.js';
import { addressesOf, EMBEDDED_NAMESPACE, runningServer, serverPlace } from '../local/server/place.js';
import { isNotFound } from './not-found.js';

/** A connection to Temporal: the cluster that the environment names, or else the embedded server. */
export interface Cluster {
  client: Client;
  namespace: string;
  connectionOptions: Pick<NativeConnectionOptions, 'address' | 'tls' | 'apiKey' | 'metadata'>;
  dataConverter?: DataConverter;
  uiUrl?: string;
  close(): Promise<void>;
}

export interface ClusterOptions {
  env: Environment;
  config: Config;
  codec?: PayloadCodec;
  log: (line: string) => void;
}

/** The server's own default deletes a finished run after a day, and raising it later does not save the run. */
const RETENTION_SECONDS = 10 * 365 * 86_400;
const GRPC_ALREADY_EXISTS = 6;
const WATCHDOG_MS = 1000;

export async function openCluster(options: ClusterOptions): Promise<Cluster> {
  const codec = options.codec ?? (await loadCodec(options.config));
  const dataConverter = codec && { payloadCodecs: [codec] };
  return usesCluster(options.env) ? openRemote(options.env, dataConverter) : openEmbedded(options, dataConverter);
}

async function openRemote(env: Environment, dataConverter?: DataConverter): Promise<Cluster> {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  const overrideEnvVars = Object.fromEntries(Object.entries(env).filter(([, value]) => value)) as Record<
    string,
    string
  >;
  try {
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig({ overrideEnvVars });
    const cluster = await connect(connectionOptions, namespace, dataConverter, 10_000);
    await cluster.client.workflowService.describeNamespace({ namespace }).catch(async (error) => {
      // A key that may run workflows need not be allowed to describe the namespace.
      if (!isNotFound(error)) return;
      await cluster.close();
      throw new Error(`it has no namespace "${namespace}"`);
    });
    return { ...cluster, uiUrl: env.AUTOREASON_UI_URL?.replace(/\/$/, '') };
  } catch (error) {
    throw new SetupError(
      `Temporal at ${env.TEMPORAL_ADDRESS} cannot be used: ${messageOf(error)}. Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the TLS settings, or unset the address to use the embedded server.`,
    );
  }
}

async function openEmbedded({ env, log }: ClusterOptions, dataConverter?: DataConverter): Promise<Cluster> {
  const home = homeFolder(env);
  const use = await shareLock(serverPlace(home).usersLock);
  let open = true;
  try {
    const { address, uiUrl } = addressesOf(await ensureServer(home, env, log));
    const cluster = await connect({ address }, EMBEDDED_NAMESPACE, dataConverter, 60_000);
    await ensureNamespace(cluster.client);
    // Whoever is using the server brings it back if it dies.
    const watchdog = (async (): Promise<void> => {
      for (; open; await sleep(WATCHDOG_MS, undefined, { ref: false })) {
        if (!runningServer(home)) await ensureServer(home, env, log).catch((error) => log(messageOf(error)));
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

async function connect(
  connectionOptions: Cluster['connectionOptions'],
  namespace: string,
  dataConverter: DataConverter | undefined,
  connectTimeout: number,
): Promise<Cluster> {
  const connection = await Connection.connect({
    ...connectionOptions,
    connectTimeout,
    channelArgs: {
      // A page of a large history passes the default of 4 MB.
      'grpc.max_receive_message_length': 128 * 2 ** 20,
      'grpc.max_reconnect_backoff_ms': 2000,
    },
  });
  const client = new Client({ connection, namespace, dataConverter });
  return { client, namespace, connectionOptions, dataConverter, close: () => connection.close() };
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

async function loadCodec({ codec, folder }: Config): Promise<PayloadCodec | undefined> {
  if (codec === undefined) return undefined;
  const loaded = await import(pathToFileURL(resolve(folder, codec)).href).catch((error) => {
    throw new InputError(`The codec ${codec} cannot be loaded: ${messageOf(error)}. Mend it, or the "codec" setting.`);
  });
  if (typeof loaded.default?.encode === 'function' && typeof loaded.default.decode === 'function')
    return loaded.default;
  throw new InputError(`${codec} is no payload codec. Give it a default export with encode and decode methods.`);
}
