import type { ServerResponse } from 'node:http';
import { estimateTokens } from '../core/limits.js';
import type { ScriptedCall } from './scripted-call.js';

export type ScriptedReply =
  /** The default reply. */
  | undefined
  /** The message's content. */
  | string
  /** A completion with some parts changed. `usage: null` leaves the usage out. */
  | { content?: string | null; finishReason?: string | null; usage?: object | null; message?: object }
  /** Any HTTP answer. A body that is no string is sent as JSON. */
  | { status: number; headers?: Record<string, string>; body?: unknown }
  /** A broken connection: before any answer, or halfway through it. */
  | { cut: 'before' | 'midway' };

type Changes = Exclude<Extract<ScriptedReply, object>, { status: number } | { cut: string }>;

export function answer(
  response: ServerResponse,
  call: ScriptedCall,
  reply: Extract<ScriptedReply, object>,
  usual: string,
): void {
  if ('status' in reply) {
    send(response, reply.status, reply.body ?? '', reply.headers);
    return;
  }
  const changes = 'cut' in reply ? {} : reply;
  const [type, body] = call.body.stream
    ? ['text/event-stream', eventsOf(call, changes, usual)]
    : ['application/json', JSON.stringify(completionOf(call, changes, usual))];
  if (!('cut' in reply)) {
    send(response, 200, body, { 'content-type': type });
  } else if (reply.cut === 'before') {
    response.destroy();
  } else {
    response
      .writeHead(200, { 'content-type': type, 'content-length': Buffer.byteLength(body) })
      .write(body.slice(0, body.length / 2), () => response.destroy());
  }
}

export function send(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): void {
  response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(typeof body === 'string' ? body : JSON.stringify(body));
}

function completionOf(call: ScriptedCall, changes: Changes, usual: string): object {
  const { content = usual, finishReason = 'stop', message } = changes;
  return {
    ...envelopeOf(call, 'chat.completion'),
    choices: [{ index: 0, finish_reason: finishReason, message: { role: 'assistant', content, ...message } }],
    usage: usageOf(call, changes, usual),
  };
}

/** As OpenAI streams: the role, the text in pieces, the finish reason, and the usage if it was asked for. */
function eventsOf(call: ScriptedCall, changes: Changes, usual: string): string {
  const { content = usual, finishReason = 'stop', message } = changes;
  const chunk = (delta: object, reason: string | null = null): object => ({
    choices: [{ index: 0, delta, finish_reason: reason }],
  });
  const wantsUsage = (call.body.stream_options as { include_usage?: boolean } | undefined)?.include_usage;
  const envelope = envelopeOf(call, 'chat.completion.chunk');
  const chunks = [
    chunk({ role: 'assistant', ...message }),
    ...(content?.match(/.{1,32}/gsu) ?? []).map((piece) => chunk({ content: piece })),
    chunk({}, finishReason),
    ...(wantsUsage ? [{ choices: [], usage: usageOf(call, changes, usual) }] : []),
  ];
  return [...chunks.map((own) => JSON.stringify({ ...envelope, ...own })), '[DONE]']
    .map((data) => `data: ${data}\n\n`)
    .join('');
}

function envelopeOf({ index, model }: ScriptedCall, object: string): object {
  const created = Math.floor(Date.now() / 1000);
  return { id: `simulated-${index}`, object, created, model, system_fingerprint: 'simulated' };
}

function usageOf({ prompt }: ScriptedCall, changes: Changes, usual: string): object | undefined {
  const { content = usual } = changes;
  const [input, output] = [estimateTokens(prompt), estimateTokens(content ?? '')];
  const { usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output } } = changes;
  return usage ?? undefined;
}
