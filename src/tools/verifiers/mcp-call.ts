import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { McpVerifierSettings } from '../../config/verifiers.js';
import { messageOf, SetupError } from '../../core/errors.js';
import { withinSeconds } from './verifier.js';

export type McpServer =
  | { url: URL; headers: Record<string, string> }
  | { command: string; args: string[]; cwd: string; env: Record<string, string> };

export interface ToolReply {
  isError: boolean;
  text: string;
  /** The structured result, or the text if it is JSON. */
  value: unknown;
}

const GOODBYE_SECONDS = 2;

/** Makes one call on a new connection, so that no session state exists for a retry on another worker to lack. */
export async function callTool(
  server: McpServer,
  settings: McpVerifierSettings,
  input: string,
  signal?: AbortSignal,
): Promise<ToolReply> {
  const { seconds = 60 } = settings;
  const client = new Client({ name: 'autoreason', version: '1' });
  const transport =
    'url' in server
      ? new StreamableHTTPClientTransport(server.url, { requestInit: { headers: server.headers } })
      : new StdioClientTransport({ ...server, stderr: 'pipe' });
  let lastWords = '';
  if (transport instanceof StdioClientTransport) {
    transport.stderr?.on('data', (chunk) => {
      lastWords = (lastWords + chunk).slice(-1000);
    });
  }
  try {
    return await withinSeconds(seconds, signal, async (limited) => {
      // The SDK's own time-out would otherwise end every call at 60 s.
      const options = { signal: limited, timeout: (seconds + 1) * 1000 };
      await client.connect(transport, options);
      const tool = await findTool(client, settings.tool, options);
      const values = { ...settings.arguments, [argumentOf(tool, settings)]: input };
      return replyOf(
        (await client.callTool({ name: tool.name, arguments: values }, undefined, options)) as CallToolResult,
      );
    });
  } catch (error) {
    if (error instanceof SetupError || signal?.aborted) throw error;
    if (error instanceof StreamableHTTPError && (error.code === 401 || error.code === 403)) {
      throw new SetupError(
        `The server of the MCP tool ${settings.tool} refused access. Check tokenEnv and headersEnv.`,
      );
    }
    throw new Error(`${messageOf(error)}\n${lastWords}`.trim());
  } finally {
    if (transport instanceof StreamableHTTPClientTransport) {
      await withinSeconds(GOODBYE_SECONDS, undefined, () => transport.terminateSession()).catch(() => {});
    }
    await client.close();
  }
}

/** Servers answer an unknown tool with `isError`, which would be taken for a failed check. */
async function findTool(client: Client, name: string, options: RequestOptions): Promise<Tool> {
  const names: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor }, options);
    const tool = page.tools.find((each) => each.name === name);
    if (tool) return tool;
    names.push(...page.tools.map((each) => each.name));
    cursor = page.nextCursor;
  } while (cursor);
  throw new SetupError(`The MCP server has no tool ${name}. Set tool to one of: ${names.join(', ')}.`);
}

function argumentOf({ name, inputSchema }: Tool, settings: McpVerifierSettings): string {
  const free = (names: string[]): string[] => names.filter((each) => !Object.hasOwn(settings.arguments ?? {}, each));
  const all = Object.keys(inputSchema.properties ?? {});
  const required = free(inputSchema.required ?? []);
  const argument = settings.argument ?? required[0] ?? (free(all).length === 1 ? free(all)[0] : undefined);
  if (argument && (all.length === 0 || all.includes(argument)) && required.every((each) => each === argument)) {
    return argument;
  }
  throw new SetupError(
    `The MCP tool ${name} takes (${all.join(', ')}). Set argument to the one that takes the block, and give the other required ones in arguments.`,
  );
}

function replyOf({ content, structuredContent, isError = false }: CallToolResult): ToolReply {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource' && 'text' in part.resource) return `${part.resource.uri}\n${part.resource.text}`;
    return part.type === 'resource_link' ? part.uri : `[${part.type}]`;
  });
  // FastMCP wraps a result that is not an object.
  const wrapped = structuredContent && Object.keys(structuredContent).join() === 'result';
  const structured = wrapped ? structuredContent.result : structuredContent;
  const text = parts.join('\n').trim() || (structured ? JSON.stringify(structured) : '');
  return { isError, text, value: typeof structured === 'string' ? jsonIn(structured) : (structured ?? jsonIn(text)) };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
