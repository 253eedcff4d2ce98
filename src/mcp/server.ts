import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import type { Autoreason } from '../client/autoreason.js';
import { InputError, messageOf } from '../core/errors.js';
import { modelsOf } from '../core/settings/models.js';
import { mergeSettings } from '../core/settings/settings.js';
import { Runs, type ServerSettings } from './runs.js';
import { asProtocolError, serveTasks, TASK_CAPABILITY, taskOf } from './tasks.js';
import { toolsOf } from './tools.js';

/** Where a transport serves. */
export interface Endpoint {
  address: string;
  /** Settles when no further request can come. */
  ended: Promise<unknown>;
  close(): Promise<void>;
}

const INSTRUCTIONS =
  'refine and reason start a run and return its id at once. Call result with that id until the status is completed or failed. Runs cost money: give a requestKey, so that a retry starts nothing new.';

/**
 * Gives a way to make servers, one for each connection. They are the SDK's plain `Server`, because its `McpServer`
 * holds a plain call to a tool that supports tasks until the task ends.
 */
export async function serverMaker(client: Autoreason, terms: ServerSettings, version: string): Promise<() => Server> {
  const { settings, tiers } = await client.session.setup.config();
  const defaults = mergeSettings(settings, terms.defaults);
  const runs = new Runs(client, { ...terms, defaults });
  const tools = toolsOf(runs, await client.session.setup.registry(), await client.verifiers(), {
    model: modelsOf(defaults, 'author')[0],
    tiers,
  });

  return () => {
    const server = new Server(
      { name: 'autoreason', version },
      { capabilities: { tools: {}, tasks: TASK_CAPABILITY }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(({ listing }) => listing) }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
      const tool = tools.find(({ listing }) => listing.name === params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${JSON.stringify(params.name)}.`);
      if (params.task) {
        if (!tool.start) throw new McpError(ErrorCode.MethodNotFound, `${params.name} is no task. Call it plainly.`);
        const { run } = await tool.start(params.arguments).catch(asProtocolError);
        return { task: await taskOf(run) };
      }
      return tool.call(params.arguments, signal).catch((error) => {
        if (!(error instanceof InputError)) client.session.setup.log(`${params.name} failed: ${messageOf(error)}`);
        return { isError: true, content: [{ type: 'text', text: messageOf(error) }] };
      });
    });
    serveTasks(server, runs);
    return server;
  };
}
