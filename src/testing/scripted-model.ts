import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultReply } from './default-script.js';
import { readCall, type ScriptedCall } from './scripted-call.js';
import { answer, type ScriptedReply, send } from './scripted-reply.js';

export interface ScriptedModelOptions {
  /** Decides each reply, and may be async. `usual` is the default reply. */
  script?: (call: ScriptedCall, usual: string) => ScriptedReply | Promise<ScriptedReply>;
  /** Milliseconds before each reply. Default: 0. */
  latencyMs?: number;
  /** By default, revisions win this many passes, and then the incumbent wins. Default: 2. */
  peak?: number;
  /** The minimum size of the default documents. Default: one line. */
  documentBytes?: number;
  /** Keep every call in `calls`. Default: true; turn it off for long load tests. */
  record?: boolean;
  /** The port to listen on. Default: any free one. */
  port?: number;
}

export interface ScriptedModel {
  /** For OPENAI_BASE_URL. It listens on loopback, and takes any key and any model name. */
  baseUrl: string;
  calls: ScriptedCall[];
  close(): Promise<void>;
}

/**
 * An OpenAI-compatible server for tests, which streams when asked to. Its replies are marked as simulated, and every
 * run that uses it says so.
 */
export async function startScriptedModel(options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  const { script, latencyMs = 0, peak = 2, documentBytes = 0, record = true } = options;
  const calls: ScriptedCall[] = [];
  let received = 0;
  const server = createServer(async (request, response) => {
    try {
      if (!request.url?.split('?')[0]?.endsWith('/chat/completions'))
        return send(response, 404, { error: { message: 'No such path.' } });
      const call = readCall(received++, (await json(request)) as Record<string, unknown>, request.headers);
      if (record) calls.push(call);
      const usual = defaultReply(call, peak, documentBytes);
      const [reply] = await Promise.all([script?.(call, usual), latencyMs > 0 && sleep(latencyMs)]);
      answer(response, call, typeof reply === 'string' ? { content: reply } : (reply ?? {}), usual);
    } catch (error) {
      send(response, 400, { error: { message: `The script failed: ${error}` } });
    }
  });
  // With Node's default of 5 s, the server could close a connection just as a client reuses it, and the call would fail.
  server.keepAliveTimeout = 120_000;
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    calls,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
