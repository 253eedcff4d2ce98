import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, fetch } from 'undici';
import { messageOf } from '../core/errors.js';
import { writeAtomically } from '../files/atomic.js';
import type { Environment } from '../files/folders.js';

interface DownloadOptions {
  /** The proxy variables are read from this. */
  env: Environment;
  /** Receives a progress line for each tenth of a large file. */
  log?: (line: string) => void;
  /** The sum that the file must have, in hex. */
  sha256?: string;
}

const ATTEMPTS = 3;
const STALL_MS = 120_000;
const LARGE_BYTES = 10e6;

/** An HTTP error that a retry would not change. */
class PermanentError extends Error {}

/** Saves a URL, and returns its SHA-256 in hex. The file appears whole or not at all. */
export async function download(url: string, file: string, options: DownloadOptions): Promise<string> {
  const { env } = options;
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    headersTimeout: STALL_MS,
    bodyTimeout: STALL_MS,
  });
  await mkdir(dirname(file), { recursive: true });
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        return await save(url, file, dispatcher, options);
      } catch (error) {
        const cause = messageOf((error as Error).cause ?? error) || messageOf(error);
        if (error instanceof PermanentError || attempt === ATTEMPTS) throw new Error(`${basename(file)}: ${cause}`);
        await sleep(250 * attempt);
      }
    }
  } finally {
    await dispatcher.destroy();
  }
}

async function save(url: string, file: string, dispatcher: Dispatcher, options: DownloadOptions): Promise<string> {
  const response = await fetch(url, { dispatcher });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    const transient = response.status === 429 || response.status >= 500;
    throw new (transient ? Error : PermanentError)(`HTTP ${response.status}`);
  }
  const total = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  let sum = '';
  const tenths = (bytes: number): number => Math.floor((10 * bytes) / total);
  async function* verified(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    let received = 0;
    for await (const chunk of chunks) {
      const before = tenths(received);
      received += chunk.length;
      if (total >= LARGE_BYTES && tenths(received) > before) {
        options.log?.(`${basename(url)}: ${10 * tenths(received)}% of ${Math.round(total / 1e6)} MB`);
      }
      hash.update(chunk);
      yield chunk;
    }
    sum = hash.digest('hex');
    if (options.sha256 && sum !== options.sha256) throw new Error('its checksum is wrong');
  }
  await writeAtomically(file, verified(response.body));
  return sum;
}
