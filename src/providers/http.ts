import { Agent, type Dispatcher, EnvHttpProxyAgent, errors } from 'undici';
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
const MAX_BODY_BYTES = 16_000_000;

// By default undici gives up on a silent server after 300 s, and a long reply can take three times that.
const AGENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_BODY_BYTES };

/** A connection pool for one address. It uses the environment's proxy, except for loopback. */
export function agentFor(baseUrl: string): Dispatcher {
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(baseUrl).hostname);
  if (isLoopback) return new Agent(AGENT_OPTIONS);
  try {
    return new EnvHttpProxyAgent(AGENT_OPTIONS);
  } catch {
    throw new SetupError('https_proxy or http_proxy is not an address. Write it as http://host:port.');
  }
}

/**
 * Records how far one request got, which decides whether it may be billed. The errors of `fetch` and `openai` do not
 * say: a time-out while connecting and one while reading become the same error, with no cause.
 */
export class RequestTrace {
  /** Give this to `fetch`, for one request only. */
  readonly dispatcher: Dispatcher;
  /** The network's own error, if the connection or the body failed. */
  error?: Error;
  /** Set once the request starts to go out on an open connection. */
  private controller?: Dispatcher.DispatchController;
  /** The response, with its status text in place of its body. */
  private head?: HttpResponse;

  constructor(agent: Dispatcher) {
    this.dispatcher = agent.compose((dispatch) => (options, handler) => {
      // `fetch` sends a request again after a 421, and only Temporal may retry.
      if (this.controller) throw new Error('The request has already been sent.');
      return dispatch(options, this.observing(handler));
    });
  }

  /** The outcome of a request that ended in `thrown`. */
  outcomeOfFailure(thrown: unknown, signal: AbortSignal): HttpOutcome {
    if (this.error instanceof errors.ResponseExceededMaxSizeError)
      return { kind: 'oversized', limitBytes: MAX_BODY_BYTES };
    // `fetch` throws for a redirect, a 407 and a 421, but these are refusals, with a status to classify.
    if (this.head && this.head.status >= 300 && !this.error) {
      this.controller?.abort(new Error('The body is not read.'));
      return { kind: 'response', response: this.head };
    }
    const sent = this.controller !== undefined;
    const reason = reasonOf(signal.aborted ? signal.reason : (this.error ?? thrown));
    const description = `${sent ? 'gave no answer' : 'cannot be reached'} (${reason})`;
    return { kind: 'network-failure', sent, description };
  }

  private observing(handler: Dispatcher.DispatchHandler): Dispatcher.DispatchHandler {
    return {
      onRequestStart: (controller, context) => {
        this.controller = controller;
        handler.onRequestStart?.(controller, context);
      },
      // Without `content-encoding`, `fetch` inflates nothing, so a body cannot outgrow the bound on bytes received.
      onResponseStart: (controller, status, { 'content-encoding': _, ...headers }, statusText = '') => {
        this.head = { status, headers: firstValues(headers), body: statusText };
        handler.onResponseStart?.(controller, status, headers, statusText);
      },
      onResponseData: (controller, chunk) => handler.onResponseData?.(controller, chunk),
      onResponseEnd: (controller, trailers) => handler.onResponseEnd?.(controller, trailers),
      onResponseError: (controller, error) => {
        this.error = error;
        handler.onResponseError?.(controller, error);
      },
    };
  }

  /** The response's headers. Of a repeated one it has the first value, where `Headers` would join them. */
  get headers(): Record<string, string> {
    return this.head?.headers ?? {};
  }
}

function firstValues(headers: Record<string, string | string[] | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, (Array.isArray(value) ? value[0] : value) ?? '']),
  );
}

/** The first error code in a chain of causes, or else the innermost message. */
function reasonOf(error: unknown): string {
  const { code, cause, message } = error as NodeJS.ErrnoException;
  if (typeof code === 'string') return code;
  return cause ? reasonOf(cause) : message;
}
