import { messageOf, SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { findProgram } from '../programs.js';
import { installModel, MODEL_NAME } from './install.js';
import { startOllama } from './ollama.js';
import { startSerialProxy } from './serial-proxy.js';

export interface LocalModel {
  /** An OpenAI-compatible endpoint, which takes any key. It serves one request at a time, across all processes. */
  baseUrl: string;
  model: string;
  stop(): Promise<void>;
}

/** Serves the model of `--model local` until it is stopped or this process ends. First use downloads it. */
export async function startLocalModel(
  options: { env?: Environment; log?: (line: string) => void } = {},
): Promise<LocalModel> {
  const { env = process.env, log = (): void => {} } = options;
  const program = await findProgram('ollama', { env, log });
  const folder = await installModel(program, env, log);
  const ollama = await startOllama(program, folder, env);
  try {
    // A request with no prompt loads the model, so that an error shows now and not as a failed call.
    await ollama.post('/api/generate', JSON.stringify({ model: MODEL_NAME, stream: false }));
  } catch (error) {
    await ollama.stop();
    throw new SetupError(`The local model did not load (${messageOf(error)}). Delete ${folder} to fetch it again.`);
  }
  const proxy = await startSerialProxy(ollama.origin, `${folder}.turn`);
  return {
    baseUrl: `${proxy.origin}/v1`,
    model: MODEL_NAME,
    async stop() {
      proxy.close();
      await ollama.stop();
    },
  };
}
