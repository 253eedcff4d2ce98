import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { Client } from 'undici';
import { SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { spawnWithWatchdog } from './watchdog.js';

export interface Ollama {
  origin: string;
  post(path: string, body: string | Readable): Promise<void>;
  stop(): Promise<void>;
}

const START_MS = 60_000;

/** Starts a private Ollama on a free loopback port. It keeps everything in `folder`, and ignores the user's settings. */
export async function startOllama(program: string, folder: string, env: Environment): Promise<Ollama> {
  const host = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const server = spawnWithWatchdog([program, 'serve'], {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('OLLAMA_'))),
    HOME: folder,
    USERPROFILE: folder,
    OLLAMA_HOST: host,
    OLLAMA_MODELS: join(folder, 'models'),
    OLLAMA_KEEP_ALIVE: '-1',
    OLLAMA_NO_CLOUD: '1',
    // Other processes serve from the same folder.
    OLLAMA_NOPRUNE: '1',
  });
  const origin = `http://${host}`;
  // A separate client, with no proxy and no time-out, because an import takes minutes on a slow disk.
  const client = new Client(origin, { headersTimeout: 0, bodyTimeout: 0 });
  const stop = async (): Promise<void> => {
    await client.destroy();
    await server.stop();
  };
  const answers = (): Promise<boolean> =>
    client.request({ path: '/', method: 'HEAD', headersTimeout: START_MS }).then(
      ({ statusCode }) => statusCode === 200,
      () => false,
    );

  const deadline = Date.now() + START_MS;
  while (!(await answers())) {
    if (!server.running() || Date.now() > deadline) {
      await stop();
      const lastLine = server.output().trim().split('\n').at(-1) || 'it said nothing';
      throw new SetupError(
        `${program} did not start (${lastLine}). Set AUTOREASON_OLLAMA_BIN to an Ollama that works.`,
      );
    }
    await sleep(50);
  }
  return {
    origin,
    stop,
    async post(path, body) {
      const response = await client.request({ path, method: 'POST', body });
      const text = await response.body.text();
      if (response.statusCode >= 300) throw new Error(text.trim());
    },
  };
}
