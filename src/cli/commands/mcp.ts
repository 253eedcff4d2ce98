import { type Command, Option } from 'commander';
import type { Autoreason } from '../../client/autoreason.js';
import { SHARED_QUEUE } from '../../core/job/contract.js';
import type { ServerSettings } from '../../mcp/runs.js';
import type { Endpoint } from '../../mcp/server.js';
import type { RunningWorker } from '../../worker/index.js';
import { budgetFlags, collect, type Flags, limitFlags, modelFlags, port } from '../flags.js';
import { firstSignal } from '../signals.js';
import { say } from '../terminal.js';
import { clientOptions } from '../with-client.js';

type McpFlags = Flags<{ stdio?: boolean; port: number; host: string; allowHost?: string[] }>;

/** How long model calls in flight get to end. One that is cut short is made again after the next start. */
const DRAIN_MS = 10_000;

export function mcp(program: Command): void {
  const command = program
    .command('mcp')
    .description('serve refine and reason as MCP tools; a budget is the ceiling for each run')
    .option('--port <port>', 'for Streamable HTTP, at /mcp', port, 18795)
    .option('--host <address>', 'where to listen; any but loopback needs AUTOREASON_MCP_TOKEN', '127.0.0.1')
    .option('--allow-host <name>', 'a further name to accept in Host and Origin; repeatable', collect)
    .addOption(new Option('--stdio', 'serve on standard input and output').conflicts(['port', 'host', 'allowHost']))
    .option('--config <file>', 'the config file (default: ./autoreason.yaml)')
    .option('--task-queue <name>', `the queue for its runs (default: ${SHARED_QUEUE})`);
  limitFlags(budgetFlags(modelFlags(command))).action(async (flags: McpFlags) => {
    const [{ Autoreason }, { settingsIn }] = await Promise.all([
      import('../../client/autoreason.js'),
      import('../request.js'),
    ]);
    const { taskQueue = process.env.AUTOREASON_TASK_QUEUE || SHARED_QUEUE } = flags;
    const defaults = settingsIn(flags);
    const client = new Autoreason(clientOptions(flags));
    const terms = { defaults, taskQueue, hasOwnWorker: !client.session.hosting.hasSharedWorkers };
    // The endpoint comes first, so that a client's handshake does not wait for Temporal to start.
    const endpoint = await openEndpoint(client, terms, flags, program.version() ?? '');
    const signalled = firstSignal('Stopping. Runs lose nothing, and go on when their queue has a worker.');
    let worker: RunningWorker | undefined;
    try {
      if (terms.hasOwnWorker) {
        const { startWorker } = await import('../../worker/index.js');
        worker = await startWorker({ ...clientOptions(flags), taskQueue, drainMs: DRAIN_MS });
      }
      say(`Serving MCP on ${endpoint.address}`);
      await Promise.race([endpoint.ended, signalled, worker?.done ?? signalled]);
    } finally {
      await endpoint.close();
      await Promise.all([worker?.stop(), client.close()]);
    }
  });
}

async function openEndpoint(
  client: Autoreason,
  terms: ServerSettings,
  flags: McpFlags,
  version: string,
): Promise<Endpoint> {
  const newServer = await (await import('../../mcp/server.js')).serverMaker(client, terms, version);
  if (flags.stdio) return (await import('../../mcp/stdio.js')).serveStdio(newServer());
  const token = process.env.AUTOREASON_MCP_TOKEN?.trim();
  const { serveHttp } = await import('../../mcp/http.js');
  return serveHttp(newServer, flags.port, { host: flags.host, allowedHosts: flags.allowHost ?? [], token });
}
