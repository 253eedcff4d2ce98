import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { messageOf, SetupError } from '../core/errors.js';
import type { Cluster } from '../temporal/cluster.js';
import type { RunningWorker } from './serve.js';

const PROBE_TIMEOUT_MS = 3000;

/** Answers any path with 200 while the worker serves and reaches Temporal, and otherwise with 503. */
export async function serveHealth(
  host: string,
  port: number,
  worker: RunningWorker,
  { client }: Cluster,
): Promise<Server> {
  const status = async (): Promise<string> => {
    if (!worker.isServing()) return 'draining';
    const probe = client.connection.withDeadline(Date.now() + PROBE_TIMEOUT_MS, () =>
      client.workflowService.getSystemInfo({}),
    );
    return probe.then(
      () => 'ok',
      () => 'temporal-unreachable',
    );
  };
  const server = createServer(async (_, response) => {
    const found = await status();
    response.writeHead(found === 'ok' ? 200 : 503, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify({ status: found }));
  }).listen(port, host);
  await once(server, 'listening').catch((error) => {
    throw new SetupError(
      `The health check cannot listen on ${host}:${port} (${messageOf(error)}). Choose another port.`,
    );
  });
  return server;
}
