import { type Environment, homeFolder } from '../files/folders.js';
import type { Cluster, ConnectOptions } from './cluster.js';

/** Where Temporal runs. */
export interface Deployment {
  kind: 'embedded' | 'cluster';
  /** The home in which workers record jobs. A cluster has none, because its workers share no disk with its clients. */
  workerHome?: string;
  connect(options: ConnectOptions): Promise<Cluster>;
}

/** Chooses between a cluster and the embedded server, for clients and workers. Temporal's SDK loads on `connect`. */
export function deploymentOf(env: Environment): Deployment {
  if (env.TEMPORAL_ADDRESS) {
    return {
      kind: 'cluster',
      connect: async (options) => (await import('./remote.js')).connectToCluster(env, options),
    };
  }
  return {
    kind: 'embedded',
    workerHome: homeFolder(env),
    connect: async (options) => (await import('./embedded.js')).connectToEmbedded(env, options),
  };
}
