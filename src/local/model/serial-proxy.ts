import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { acquireLock } from '../../files/lock.js';

/**
 * A loopback proxy for `origin` that lets one request through at a time, among all processes that share `lockPath`.
 * Ollama's threads spin while they wait for each other, so two servers at work on the same cores all but stop.
 */
export async function startSerialProxy(origin: string, lockPath: string): Promise<{ origin: string; close(): void }> {
  let queue = Promise.resolve();
  const server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    queue = queue
      .then(() => withFairLock(lockPath, () => forward(origin, incoming, outgoing)))
      .catch(() => void outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function withFairLock(lockPath: string, work: () => Promise<void>): Promise<void> {
  // The next in line holds this second lock while it waits, so a busy process cannot retake the main lock at once.
  const next = await acquireLock(`${lockPath}.next`, Number.POSITIVE_INFINITY);
  const lock = await acquireLock(lockPath, Number.POSITIVE_INFINITY).finally(() => next?.release());
  await work().finally(() => lock?.release());
}

async function forward(origin: string, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  if (incoming.socket.destroyed) return;
  const { method, headers, url: path } = incoming;
  const onward = request(origin, { method, headers, path, agent: false }, (reply) => {
    reply.on('error', () => outgoing.destroy()).pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
  });
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
  // Destroying the onward request stops the model if the caller has disconnected.
  await once(outgoing, 'close').finally(() => onward.destroy());
}
