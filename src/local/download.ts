import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, fetch } from 'undici';
import { messageOf } from '../core/errors.js';
import type { Environment } from '../files/folders.js';

interface DownloadOptions {
  /** Its proxy variables are honoured. */
  env: Environment;
  /** Hears of each tenth of a large file. */
  log?: (line: string) => void;
  /** The sum that the file must have, in hex. */
  sha256?: string;
}

const ATTEMPTS = 3;
const STALL_MS = 120_000;
const LARGE_BYTES = 10e6;

/** A refusal that asking again would not change. */
class Refusal extends Error {}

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
  const partial = `${file}.${randomUUID()}.partial`;
  await mkdir(dirname(file), { recursive: true });
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        const sum = await save(url, partial, dispatcher, options);
        await rename(partial, file);
        return sum;
      } catch (error) {
        const cause = messageOf((error as Error).cause ?? error) || messageOf(error);
        if (error instanceof Refusal || attempt === ATTEMPTS) throw new Error(`${basename(file)}: ${cause}`);
        await sleep(250 * attempt);
      }
    }
  } finally {
    await rm(partial, { force: true });
    await dispatcher.destroy();
  }
}

async function save(url: string, file: string, dispatcher: Dispatcher, options: DownloadOptions): Promise<string> {
  const response = await fetch(url, { dispatcher });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    const passing = response.status === 429 || response.status >= 500;
    throw new (passing ? Error : Refusal)(`HTTP ${response.status}`);
  }
  const total = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  const tenths = (bytes: number): number => Math.floor((10 * bytes) / total);
  async function* watched(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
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
  }
  await pipeline(watched(response.body), createWriteStream(file));
  const sum = hash.digest('hex');
  if (options.sha256 && sum !== options.sha256) throw new Error('its checksum is wrong');
  return sum;
}
