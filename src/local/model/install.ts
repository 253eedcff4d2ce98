import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../core/errors.js';
import { cacheFolder, type Environment } from '../../files/folders.js';
import { withLock } from '../../files/lock.js';
import { LOCAL_MODEL } from './facts.js';
import { type Ollama, startOllama } from './ollama.js';
import { fetchWeights, WEIGHTS } from './weights.js';

export const MODEL_NAME = 'smollm2-135m-instruct';

const QUANTIZATION = 'q8_0';

// Ollama would take every core, and then one busy program beside it makes it several times slower than this.
const THREADS = Math.max(1, Math.min(4, Math.floor(availableParallelism() / 2)));

/** The cache folder's name. It holds every choice that an import fixes, so that changing one leads to a new import. */
const BUILD = [MODEL_NAME, WEIGHTS.revision.slice(0, 8), QUANTIZATION, `t${THREADS}`].join('-');

// The repository's chat template in Ollama's notation. The model was tuned with this system line when none is given.
const TEMPLATE = `{{- if not .System }}<|im_start|>system
You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

/** The folder of an Ollama that holds the model. It is made on first use, and appears whole or not at all. */
export async function installModel(program: string, env: Environment, log: (line: string) => void): Promise<string> {
  const folder = join(cacheFolder(env), 'models', BUILD);
  if (existsSync(folder)) return folder;
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(folder)) return;
    const [downloads, staging] = [`${folder}.downloads`, `${folder}.staging`];
    await fetchWeights(WEIGHTS, downloads, { env, log });
    log('Converting the model for Ollama.');
    await rm(staging, { recursive: true, force: true, maxRetries: 5 });
    await mkdir(staging);
    const ollama = await startOllama(program, staging, env);
    try {
      await importWeights(ollama, downloads);
    } catch (error) {
      throw new SetupError(
        `${program} could not import the model (${messageOf(error)}). Check the free space in ${cacheFolder(env)}, or set AUTOREASON_OLLAMA_BIN to another Ollama.`,
      );
    } finally {
      await ollama.stop();
    }
    await dropUnusedBlobs(join(staging, 'models'));
    await rename(staging, folder);
    await rm(downloads, { recursive: true });
  }).catch((error) => {
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      `Cannot keep the model (${messageOf(error)}). Set AUTOREASON_CACHE to a folder with 1 GB free.`,
    );
  });
  return folder;
}

async function importWeights(ollama: Ollama, downloads: string): Promise<void> {
  const files: Record<string, string> = {};
  for (const [name, sum] of Object.entries(WEIGHTS.files)) {
    files[name] = `sha256:${sum}`;
    await ollama.post(`/api/blobs/${files[name]}`, createReadStream(join(downloads, name)));
  }
  await ollama.post(
    '/api/create',
    JSON.stringify({
      model: MODEL_NAME,
      files,
      quantize: QUANTIZATION,
      template: TEMPLATE,
      parameters: { num_ctx: LOCAL_MODEL.contextTokens, num_thread: THREADS, stop: ['<|im_end|>', '<|im_start|>'] },
      stream: false,
    }),
  );
}

/** Ollama keeps the upload and the unquantized model, which together are four times the size of the result. */
async function dropUnusedBlobs(models: string): Promise<void> {
  const entries = await readdir(join(models, 'manifests'), { recursive: true, withFileTypes: true });
  const manifests = await Promise.all(
    entries.filter((entry) => entry.isFile()).map((entry) => readFile(join(entry.parentPath, entry.name), 'utf8')),
  );
  for (const blob of await readdir(join(models, 'blobs'))) {
    const used = manifests.some((manifest) => manifest.includes(blob.replace('-', ':')));
    if (!used) await rm(join(models, 'blobs', blob), { recursive: true });
  }
}
