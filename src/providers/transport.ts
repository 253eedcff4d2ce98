import OpenAI from 'openai';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import type { Provider } from '../config/providers.js';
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

/** What one request needs beyond its body, and where its answer goes. It rides in the library's fetch options. */
interface Errand {
  headers: Record<string, string>;
  signal: AbortSignal;
  exchange?: Exchange;
}

const clients = new Map<string, OpenAI>();

function clientFor(baseURL: string): OpenAI {
  const client =
    clients.get(baseURL) ??
    new OpenAI({
      baseURL,
      // The library insists on a key, but an errand's headers are the only ones sent.
      apiKey: 'unused',
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: 'off',
      // The library drops error bodies that it does not know, so the answer is taken here, whole.
      async fetch(url, init) {
        const { errand } = init as { errand?: Errand };
        if (errand) errand.exchange = await post(String(url), String(init?.body), errand);
        return new Response(null, { status: 204 });
      },
    });
  clients.set(baseURL, client);
  return client;
}

/** One request, with no retry. `signal` bounds all of it, the reading of the body too. */
export async function send(
  provider: Provider,
  baseUrl: string,
  chat: ChatRequest,
  signal: AbortSignal,
): Promise<Exchange> {
  const errand: Errand = { headers: provider.headers, signal };
  await clientFor(baseUrl)
    .chat.completions.create(chat, { fetchOptions: { errand } as object })
    .asResponse();
  return errand.exchange ?? { kind: 'unreachable', reason: 'the request could not be made' };
}

/** It follows no redirect, which would take the provider's headers to another address. */
async function post(url: string, body: string, { headers, signal }: Errand): Promise<Exchange> {
  if (signal.aborted) return { kind: 'unreachable', reason: 'the call was cancelled' };
  try {
    const response = await request(url, {
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        accept: 'application/json',
        'accept-encoding': 'identity',
        'user-agent': 'autoreason',
        ...headers,
      },
      dispatcher: dispatcherFor(url),
      signal,
    });
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response.body) {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) return { kind: 'oversized' };
      chunks.push(chunk);
    }
    const answered = Object.entries(response.headers).map(([name, value]) => [name, [value].flat()[0] ?? '']);
    return {
      kind: 'reply',
      status: response.statusCode,
      headers: Object.fromEntries(answered),
      body: Buffer.concat(chunks).toString(),
    };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = typeof code === 'string' ? code : message;
    return { kind: NEVER_SENT.test(reason) ? 'unreachable' : 'cut', reason };
  }
}
