import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, SetupError } from '../../core/errors.js';
import { cacheFolder, type Environment } from '../../files/folders.js';
import { newHash } from '../../files/hash.js';
import { withLock } from '../../files/lock.js';
import { type Ollama, startOllama } from './ollama.js';
import { copyTokenizer } from './tokenizer.js';
import { fetchWeights, lookUpWeights, type Weights } from './weights.js';

/** In the name of the cache's folder. Raise it when anything that an import fixes has changed. */
const IMPORT_VERSION = 1;

const QUANTIZATION = 'q8_0';

/** Prompt and reply together. Ollama cuts a longer prompt and reports no error. */
const CONTEXT_TOKENS = 8192;

// Ollama would take every core, and then one busy program beside it makes it several times slower than this.
const THREADS = Math.max(1, Math.min(4, Math.floor(availableParallelism() / 2)));

/** Without it, a small model's reply is most often a copy of the prompt. */
const SYSTEM =
  'You are a careful writer. Do the task that the user gives. Reply with the finished text only, and never repeat the task or its tags.';

const CHATML_TEMPLATE = `{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

/** The name under which Ollama serves the repository's model. */
export function servedName(repository: string): string {
  return basename(repository).toLowerCase();
}

/** The folder of an Ollama that holds the model. It is made on first use, and appears whole or not at all. */
export async function installModel(
  program: string,
  repository: string,
  env: Environment,
  log: (line: string) => void,
): Promise<string> {
  const folder = join(cacheFolder(env), 'models', `${repository.replace('/', '--')}-v${IMPORT_VERSION}-t${THREADS}`);
  if (existsSync(folder)) return folder;
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(folder)) return;
    const [downloads, staging] = [`${folder}.downloads`, `${folder}.staging`];
    const weights = await lookUpWeights(repository, downloads, { env, log });
    const files = join(downloads, weights.revision);
    await fetchWeights(weights, files, { env, log });
    log('Converting the model for Ollama.');
    await rm(staging, { recursive: true, force: true, maxRetries: 5 });
    await mkdir(staging);
    const ollama = await startOllama(program, staging, env);
    try {
      await importWeights(ollama, weights, files);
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
      `Cannot keep the model (${messageOf(error)}). Set AUTOREASON_CACHE to a folder with room for three times its download.`,
    );
  });
  return folder;
}

async function importWeights(ollama: Ollama, weights: Weights, downloads: string): Promise<void> {
  const files: Record<string, string> = {};
  for (const [name, sum] of Object.entries(weights.files)) {
    const isTokenizer = name === 'tokenizer.json';
    const path = join(downloads, isTokenizer ? 'imported-tokenizer.json' : name);
    if (isTokenizer) await copyTokenizer(join(downloads, name), path);
    files[name] = `sha256:${sum && !isTokenizer ? sum : await sha256Of(path)}`;
    await ollama.post(`/api/blobs/${files[name]}`, createReadStream(path));
  }
  await ollama.post(
    '/api/create',
    JSON.stringify({
      model: servedName(weights.repository),
      files,
      quantize: QUANTIZATION,
      template: CHATML_TEMPLATE,
      system: SYSTEM,
      parameters: { num_ctx: CONTEXT_TOKENS, num_thread: THREADS, stop: ['<|im_end|>', '<|im_start|>'] },
      stream: false,
    }),
  );
}

/** `hashOf` would block the worker's heartbeats for as long as gigabytes take to read. */
async function sha256Of(file: string): Promise<string> {
  const hash = newHash();
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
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
