import type { Dispatcher } from 'undici';
import { agentFor, Exchange, type HttpOutcome, MAX_STREAM_BYTES, requestHeaders } from '../http.js';

export const VERSION_HEADER = { 'anthropic-version': '2023-06-01' };

/** `baseUrl` may end before `/v1`, as it does for Anthropic's own libraries, or after it. */
export function messagesUrl(baseUrl: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/v1(\/messages)?)?\/?$/, '/v1/messages');
  return url;
}

/** Sends requests to one provider of Anthropic's Messages API, with that provider's headers alone. */
export class AnthropicClient {
  private readonly agent: Dispatcher;
  private readonly headers: Record<string, string>;
  private readonly url: string;

  constructor(baseUrl: string, headers: Record<string, string>) {
    this.url = messagesUrl(baseUrl).href;
    this.agent = agentFor(baseUrl);
    this.headers = requestHeaders({ ...VERSION_HEADER, ...headers });
  }

  /**
   * Sends one request, with no retry. `signal` bounds all of it, including the reading of the body. `readEvents` takes
   * the body if it is an event stream.
   */
  async send<End>(
    body: object,
    signal: AbortSignal,
    readEvents: (body: AsyncIterable<Uint8Array>) => Promise<End>,
  ): Promise<HttpOutcome | End> {
    const exchange = new Exchange(this.agent, MAX_STREAM_BYTES);
    try {
      const request = { method: 'POST', headers: this.headers, body: JSON.stringify(body), signal };
      const response = await exchange.fetch(this.url, request);
      if (exchange.isEventStream && response.body) return await readEvents(response.body);
      return { kind: 'response', response: { ...exchange.head, body: await response.text() } };
    } catch (error) {
      return exchange.outcomeOfFailure(error, signal);
    }
  }
}
