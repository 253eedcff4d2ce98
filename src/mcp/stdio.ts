import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Endpoint } from './server.js';

/** Serves one client on standard input and output, until that input closes. */
export async function serveStdio(server: Server): Promise<Endpoint> {
  const ended = new Promise<void>((resolve) => {
    process.stdin.once('end', resolve).once('error', () => resolve());
    server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport());
  return {
    address: 'standard input and output',
    ended,
    async close() {
      await server.close();
      process.stdin.destroy();
    },
  };
}
