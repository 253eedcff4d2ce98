import { NativeConnection } from '@temporalio/worker';
import { isLoopback } from '../config/providers.js';
import type { Cluster } from '../temporal/cluster.js';

/** The SDK compresses every message. On loopback that saves nothing, and costs both ends time. */
export function connectWorker(options: Cluster['connectionOptions']): Promise<NativeConnection> {
  const url = `http://${options.address}`;
  const isLocal = URL.canParse(url) && isLoopback(url);
  return NativeConnection.connect({ ...options, ...(isLocal && { grpcCompression: { codec: 'none' } }) });
}
