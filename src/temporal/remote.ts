import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { ProxyConfig } from '@temporalio/worker';
import { messageOf, SetupError } from '../core/errors.js';
import type { Environment } from '../files/folders.js';
import { type Cluster, type ConnectOptions, connect, dataConverterFor } from './cluster.js';
import { isNotFound } from './not-found.js';
import { proxyFor } from './proxy.js';

/** Connects to the cluster that the TEMPORAL_ variables describe. */
export async function connectToCluster(env: Environment, options: ConnectOptions): Promise<Cluster> {
  const dataConverter = await dataConverterFor(options);
  const overrideEnvVars = Object.fromEntries(Object.entries(env).filter(([, value]) => value)) as Record<
    string,
    string
  >;
  const address = env.TEMPORAL_ADDRESS ?? '';
  let proxy: ProxyConfig | undefined;
  try {
    proxy = proxyFor(address, env);
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig({ overrideEnvVars });
    const cluster = await connect({ ...connectionOptions, address, proxy }, namespace, dataConverter, 10_000);
    await cluster.client.workflowService.describeNamespace({ namespace }).catch(async (error) => {
      // A key that may run workflows need not be allowed to describe the namespace.
      if (!isNotFound(error)) return;
      await cluster.close();
      throw new Error(`it has no namespace "${namespace}"`);
    });
    return { ...cluster, uiUrl: env.AUTOREASON_UI_URL?.replace(/\/$/, '') };
  } catch (error) {
    const route = proxy
      ? ` It was tried through the proxy ${proxy.targetHost}; to go past that, add its host to no_proxy.`
      : '';
    throw new SetupError(
      `Temporal at ${address} cannot be used: ${messageOf(error)}. Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the TLS settings, or unset the address to use the embedded server.${route}`,
    );
  }
}
