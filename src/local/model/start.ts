import { dirname, join } from 'node:path';
import { messageOf, SetupError } from '../../core/errors.js';
import { repositoryOf } from '../../core/settings/local-model.js';
import type { Environment } from '../../files/folders.js';
import { findProgram } from '../programs.js';
import { installModel, servedName } from './install.js';
import { startOllama } from './ollama.js';
import { startSerialProxy } from './serial-proxy.js';

export interface LocalModel {
  /** An OpenAI-compatible endpoint, which takes any key. It serves one request at a time, across all processes. */
  baseUrl: string;
  model: string;
  stop(): Promise<void>;
}

/** Serves the model of `local:NAME`, or of `local` if the name is empty, until it is stopped or this process ends. First use downloads it. */
export async function startLocalModel(
  name: string,
  options: { env?: Environment; log?: (line: string) => void } = {},
): Promise<LocalModel> {
  const { env = process.env, log = (): void => {} } = options;
  const repository = repositoryOf(name);
  const model = servedName(repository);
  const program = await findProgram('ollama', { env, log });
  const folder = await installModel(program, repository, env, log);
  const ollama = await startOllama(program, folder, env);
  try {
    // A request with no prompt loads the model, so that an error shows now and not as a failed call.
    await ollama.post('/api/generate', JSON.stringify({ model, stream: false }));
  } catch (error) {
    await ollama.stop();
    throw new SetupError(`The local model did not load (${messageOf(error)}). Delete ${folder} to fetch it again.`);
  }
  const proxy = await startSerialProxy(ollama.origin, join(dirname(folder), 'turn'));
  return {
    baseUrl: `${proxy.origin}/v1`,
    model,
    async stop() {
      proxy.close();
      await ollama.stop();
    },
  };
}
