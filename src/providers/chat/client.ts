import OpenAI, { APIError, type ClientOptions } from 'openai';
import type { ChatCompletionCreateParams } from 'openai/resources/chat/completions';
import type { Dispatcher } from 'undici';
import { agentFor, Exchange, type HttpOutcome, MAX_STREAM_BYTES, plainFetch, requestHeaders } from '../http.js';

/** People often give the whole address of Chat Completions. */
export function apiRoot(baseUrl: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/chat\/completions\/?$/, '');
  return url;
}

/** The `openai` client for one provider. It sends that provider's headers alone, and keeps error bodies whole. */
export class ChatClient extends OpenAI {
  private readonly agent: Dispatcher;
  private readonly providerHeaders: Record<string, string>;

  constructor(baseUrl: string, headers: Record<string, string>) {
    const { origin, pathname, searchParams } = apiRoot(baseUrl);
    super({
      // The library appends its path to the whole address, so a query such as Azure's api-version goes apart.
      baseURL: origin + pathname,
      defaultQuery: Object.fromEntries(searchParams),
      // The library requires a key. `prepareRequest` replaces it with the provider's own, or with none.
      apiKey: 'unused',
      maxRetries: 0,
      // The library's time-out stops counting once headers arrive, so the caller's signal is the only deadline.
      timeout: 2 ** 31 - 1,
      logLevel: 'off',
      fetch: plainFetch as unknown as ClientOptions['fetch'],
    });
    this.agent = agentFor(baseUrl);
    this.providerHeaders = requestHeaders(headers);
  }

  /**
   * Sends one request, with no retry. `signal` bounds all of it, including the reading of the body. `readEvents` takes
   * the body if it is an event stream. The library's own reader ends quietly when aborted, and has no bound.
   */
  async send<End = never>(
    chat: ChatCompletionCreateParams,
    signal: AbortSignal,
    readEvents?: (body: AsyncIterable<Uint8Array>) => Promise<End>,
  ): Promise<HttpOutcome | End> {
    const exchange = new Exchange(this.agent, readEvents && MAX_STREAM_BYTES);
    try {
      const response = await this.chat.completions
        .create(chat, { signal, fetchOptions: { exchange } as object })
        .asResponse();
      if (readEvents && exchange.isEventStream && response.body) return await readEvents(response.body);
      // The body is read as text, because a 200 may hold an error, a proxy's page or half a completion.
      const body = await response.text();
      return { kind: 'response', response: { ...exchange.head, body } };
    } catch (error) {
      if (error instanceof APIError && error.status)
        return { kind: 'response', response: { ...exchange.head, body: error.error } };
      return exchange.outcomeOfFailure(error, signal);
    }
  }

  /** The library's own headers come from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, whatever the address. */
  protected override async prepareRequest(request: RequestInit): Promise<void> {
    request.headers = this.providerHeaders;
  }

  /** The library keeps only a body's `error` property, which Gemini's and vLLM's lack. This puts the whole text there. */
  protected override makeStatusError(
    status: number,
    json: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: text ?? JSON.stringify(json) }, text, headers);
  }
}
