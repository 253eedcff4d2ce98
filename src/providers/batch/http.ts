import { StringDecoder } from 'node:string_decoder';
import { type Dispatcher, FormData, request } from 'undici';
import type { z } from 'zod';
import { parseJson } from '../../core/replies/json.js';
import { readError } from '../error.js';
import { firstValues, reasonOf, requestHeaders } from '../http.js';
import type { Refusal } from '../model.js';

/** These requests wait for no model. */
const SILENCE_MS = 300_000;
/** The errors with which a request fails before any of it is sent. */
const UNREACHED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** A request to a Batch API that did not give what was asked for. Its message completes a sentence about the provider. */
export class BatchApiError extends Error {
  constructor(
    message: string,
    /** The provider may have acted on the request. */
    readonly mayHaveActed: boolean,
    readonly refusal?: Refusal,
  ) {
    super(message);
  }
}

function refused(refusal: Refusal): BatchApiError {
  const { status, message } = refusal;
  const mayHaveActed = status < 300 || status === 408 || status === 409 || (status >= 499 && status !== 529);
  return new BatchApiError(`answered ${status}: "${message}"`, mayHaveActed, refusal);
}

export function isMissing(error: unknown): boolean {
  return error instanceof BatchApiError && error.refusal?.status === 404;
}

interface Sending {
  query?: Record<string, string | undefined>;
  /** Anything but a form is sent as JSON. */
  body?: object;
}

/** Requests to the paths under one address, with one provider's headers. It follows no redirect, and retries nothing. */
export class BatchHttp {
  constructor(
    private readonly agent: Dispatcher,
    private readonly base: URL,
    private readonly headers: Record<string, string>,
    readonly redact: (text: string) => string,
    private readonly signal: AbortSignal,
  ) {}

  async json<Value>(method: string, path: string, schema: z.ZodType<Value>, sending?: Sending): Promise<Value> {
    const response = await this.open(method, path, sending);
    const body = await response.body.text().catch(failed);
    const parsed = schema.safeParse(parseJson(body));
    if (parsed.success) return parsed.data;
    throw this.refusalIn(response, body);
  }

  /** Each line of a JSON Lines file. One that is not JSON is undefined. */
  async *lines(path: string): AsyncGenerator<unknown> {
    const { body } = await this.open('GET', path);
    const decoder = new StringDecoder();
    let partial = '';
    try {
      // Not `readline`, which from Node 24 also splits at U+2028, and JSON may hold that unescaped.
      for await (const chunk of body) {
        const lines = (partial + decoder.write(chunk)).split('\n');
        partial = lines.pop() ?? '';
        yield* lines.map(parseJson);
      }
      yield parseJson(partial);
    } catch (error) {
      failed(error);
    } finally {
      body.on('error', () => {}).destroy();
    }
  }

  /** What is gone already counts as deleted. */
  async delete(path: string): Promise<void> {
    try {
      await (await this.open('DELETE', path)).body.dump();
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }

  private async open(
    method: string,
    path: string,
    { query = {}, body }: Sending = {},
  ): Promise<Dispatcher.ResponseData> {
    const url = new URL(this.base);
    url.pathname = url.pathname.replace(/\/$/, '') + path;
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const { 'content-type': json, ...headers } = requestHeaders(this.headers);
    const content =
      body instanceof FormData || body === undefined
        ? { headers, body }
        : { headers: { ...headers, 'content-type': json }, body: JSON.stringify(body) };
    const response = await request(url, {
      ...content,
      method,
      dispatcher: this.agent,
      signal: this.signal,
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
    }).catch(failed);
    if (response.statusCode < 300) return response;
    throw this.refusalIn(response, await response.body.text().catch(failed));
  }

  private refusalIn({ statusCode: status, headers }: Dispatcher.ResponseData, body: string): BatchApiError {
    return refused(readError({ status, headers: firstValues(headers), body }, this.redact, () => undefined));
  }
}

function failed(error: unknown): never {
  const reason = reasonOf(error);
  const isUnreached = UNREACHED.includes(reason);
  throw new BatchApiError(`${isUnreached ? 'cannot be reached' : 'gave no answer'} (${reason})`, !isUnreached);
}
