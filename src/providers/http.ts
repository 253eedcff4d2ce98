import { ReadableStream } from 'node:stream/web';
import { Agent, type Dispatcher, EnvHttpProxyAgent, errors, request } from 'undici';
import { isLoopback } from '../config/providers.js';
import { SetupError } from '../core/errors.js';
import type { ModelOutcome, NetworkFailure } from './model.js';

export interface HttpResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export type HttpOutcome =
  { kind: 'response'; response: HttpResponse } | Extract<ModelOutcome, { kind: 'oversized' }> | NetworkFailure;

/** No reply that a run can keep is this large, so reading stops here. */
export const MAX_BODY_BYTES = 16_000_000;
/** A stream wraps each token in hundreds of bytes, and its reader keeps only the text. */
export const MAX_STREAM_BYTES = 256_000_000;

const BODILESS = [204, 205, 304];

// By default undici gives up on a silent server after 300 s, and a long reply can take three times that.
const AGENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0 };

/** A connection pool for one address. It uses the environment's proxy, except for loopback. */
export function agentFor(baseUrl: string): Dispatcher {
  if (isLoopback(baseUrl)) return new Agent(AGENT_OPTIONS);
  try {
    return new EnvHttpProxyAgent(AGENT_OPTIONS);
  } catch {
    throw new SetupError('https_proxy or http_proxy is not an address. Write it as http://host:port.');
  }
}

/** Whether a body is the start of a reply, ended early by a closed connection. */
export function isPartialReply(body: string): boolean {
  return /^\s*\{[\s\S]{0,2000}"content"/.test(body) && !body.trimEnd().endsWith('}');
}

/** The headers of every request, under a provider's own. */
export function requestHeaders(own: Record<string, string>): Record<string, string> {
  return {
    'content-type': 'application/json',
    accept: 'application/json',
    'accept-encoding': 'identity',
    'user-agent': 'autoreason',
    ...Object.fromEntries(Object.entries(own).map(([name, value]) => [name.toLowerCase(), value])),
  };
}

/** A request that was sent, and whose answer did not arrive whole. */
export function lost(description: string): NetworkFailure {
  return { kind: 'network-failure', sent: true, description };
}

/** What `openai` passes to `fetch`: a request with a text body, and the call's own `fetchOptions`. */
interface FetchOptions {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  exchange: Exchange;
}

/**
 * A `fetch` built on undici's `request`. The standard one refuses some ports, drops a `host` header, hides the body of
 * a 407, sends again after a 421 and costs far more CPU. This one follows no redirect, which would take the provider's
 * headers to another address, and inflates nothing, so a body cannot outgrow the bound on bytes received.
 */
export function plainFetch(url: string, { exchange, ...options }: FetchOptions): Promise<Response> {
  return exchange.fetch(url, options);
}

/**
 * One request, and how far it got, which decides whether it may be billed. The errors of `openai` do not say: a
 * time-out while connecting and one while reading become the same error, with no cause.
 */
export class Exchange {
  /** The response's status and headers. Of a repeated header it has the first value. */
  head: Omit<HttpResponse, 'body'> = { status: 0, headers: {} };
  private sent = false;
  private receivedBytes = 0;
  private error?: unknown;

  constructor(
    private readonly agent: Dispatcher,
    private readonly maxStreamBytes = MAX_BODY_BYTES,
  ) {}

  get isEventStream(): boolean {
    return this.head.status === 200 && /^text\/event-stream/i.test(this.head.headers['content-type'] ?? '');
  }

  private get maxBytes(): number {
    return this.isEventStream ? this.maxStreamBytes : MAX_BODY_BYTES;
  }

  /** An event stream can be read as it arrives. Any other body is read whole first. */
  async fetch(url: string, options: Omit<FetchOptions, 'exchange'>): Promise<Response> {
    const dispatcher = this.agent.compose(
      (dispatch) => (sending, handler) => dispatch(sending, this.observing(handler)),
    );
    try {
      const { statusCode: status, headers: received, body } = await request(url, { ...options, dispatcher });
      const headers = firstValues(received);
      this.head = { status, headers };
      const content = this.isEventStream ? ReadableStream.from(body) : await body.text();
      // `Response` takes no body with some statuses, and no status over 599, which some proxies send.
      return new Response(BODILESS.includes(status) ? null : content, { status: Math.min(status, 599), headers });
    } catch (error) {
      this.error = error;
      throw error;
    }
  }

  /** The outcome of a request that ended in `thrown`. */
  outcomeOfFailure(thrown: unknown, signal: AbortSignal): HttpOutcome {
    const error = this.error ?? thrown;
    if (error instanceof errors.ResponseExceededMaxSizeError) return { kind: 'oversized', limitBytes: this.maxBytes };
    const reason = reasonOf(signal.aborted ? signal.reason : error);
    const description = `${this.sent ? 'gave no answer' : 'cannot be reached'} (${reason})`;
    return { kind: 'network-failure', sent: this.sent, description };
  }

  private observing(handler: Dispatcher.DispatchHandler): Dispatcher.DispatchHandler {
    return {
      // undici calls this once the request starts to go out on an open connection.
      onRequestStart: (controller, context) => {
        this.sent = true;
        handler.onRequestStart?.(controller, context);
      },
      onResponseStart: (...start) => handler.onResponseStart?.(...start),
      onResponseData: (controller, chunk) => {
        this.receivedBytes += chunk.length;
        if (this.receivedBytes > this.maxBytes) controller.abort(new errors.ResponseExceededMaxSizeError());
        else handler.onResponseData?.(controller, chunk);
      },
      onResponseEnd: (controller, trailers) => handler.onResponseEnd?.(controller, trailers),
      onResponseError: (controller, error) => handler.onResponseError?.(controller, error),
    };
  }
}

export function firstValues(headers: Record<string, string | string[] | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, (Array.isArray(value) ? value[0] : value) ?? '']),
  );
}

/** The first error code in a chain of causes, or else the innermost message. */
export function reasonOf(error: unknown): string {
  const { code, cause, message } = error as NodeJS.ErrnoException;
  if (typeof code === 'string') return code;
  return cause ? reasonOf(cause) : message;
}
