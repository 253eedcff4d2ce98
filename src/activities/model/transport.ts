import OpenAI from 'openai';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch } from 'undici';
import type { Provider } from '../../config/providers.js';
import type { ChatRequest } from './dialect.js';
import type { HttpReply } from './refusal.js';

/** No reply that a run can keep is this large, so reading stops here. */
const MAX_BODY_BYTES = 16_000_000;

/** These come before any of the request is sent, so the call cannot have been billed. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|EADDRNOTAVAIL|EMFILE|UND_ERR_CONNECT_TIMEOUT|UND_ERR_INVALID_ARG|ERR_TLS|ERR_SSL_WRONG)|CERT|UNABLE_TO_VERIFY/;

export type Exchange =
  ({ kind: 'reply' } & HttpReply) | { kind: 'oversized' } | { kind: 'unreachable' | 'cut'; reason: string };

// Node's own fetch gives up on a silent server after 300 s, and a long reply can take three times that.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
let direct: Dispatcher | undefined;
let proxied: Dispatcher | undefined;

function dispatcherFor(baseUrl: string): Dispatcher {
  if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(baseUrl).hostname)) {
    direct ??= new Agent(PATIENT);
    return direct;
  }
  proxied ??= new EnvHttpProxyAgent(PATIENT);
  return proxied;
}

/** One request, with no retry. `signal` bounds all of it, the reading of the body too. */
export async function send(
  provider: Provider,
  baseUrl: string,
  chat: ChatRequest,
  signal: AbortSignal,
): Promise<Exchange> {
  let exchange: Exchange = { kind: 'unreachable', reason: 'the request could not be made' };
  const client = new OpenAI({
    baseURL: baseUrl,
    // The library insists on a key, but the headers below are the only ones sent.
    apiKey: 'unused',
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
    // The library drops error bodies that it does not know, so the answer is taken here, whole.
    async fetch(url, init) {
      exchange = await post(String(url), String(init?.body), provider.headers, signal);
      return new Response(null, { status: 204 });
    },
  });
  await client.chat.completions.create(chat).asResponse();
  return exchange;
}

async function post(
  url: string,
  body: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Exchange> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        accept: 'application/json',
        'user-agent': 'autoreason',
        ...headers,
      },
      // A redirect would take the provider's headers to another address.
      redirect: 'manual',
      dispatcher: dispatcherFor(url),
      signal,
    });
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) return { kind: 'oversized' };
      chunks.push(chunk);
    }
    return {
      kind: 'reply',
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: Buffer.concat(chunks).toString(),
    };
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    const reason = typeof cause.code === 'string' ? cause.code : cause.message;
    // Without a cause, fetch refused the request itself, as for a header that cannot be sent.
    const wasSent = signal.aborted || (cause !== error && cause.code !== undefined && !NEVER_SENT.test(reason));
    return { kind: wasSent ? 'cut' : 'unreachable', reason };
  }
}
