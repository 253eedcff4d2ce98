import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, SetupError } from '../../core/errors.js';
import { DEFAULT_REPOSITORY } from '../../core/settings/local-model.js';
import type { Environment } from '../../files/folders.js';
import { download } from '../download.js';

export interface Weights {
  repository: string;
  revision: string;
  /** Each file's SHA-256, where it is known before the download. */
  files: Record<string, string | undefined>;
}

interface HubOptions {
  env: Environment;
  log: (line: string) => void;
}

const DEFAULT_WEIGHTS: Weights = {
  repository: DEFAULT_REPOSITORY,
  revision: 'a10cc1512eabd3dde888204e902eca88bddb4951',
  files: {
    'config.json': '224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee',
    'tokenizer.json': '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
    'tokenizer_config.json': '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
    'model.safetensors': 'e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e',
  },
};

const IMPORTED_FILE = /^(config\.json|tokenizer(_config)?\.json|model[\w-]*\.safetensors)$/;

const listingSchema = z.object({
  sha: z.string().regex(/^\w+$/),
  siblings: z.array(z.object({ rfilename: z.string(), lfs: z.object({ sha256: z.string() }).optional() })),
  config: z
    .object({ tokenizer_config: z.object({ chat_template: z.unknown() }).partial() })
    .partial()
    .optional(),
});

/** The default model is pinned. For another, the hub names the files of its main branch. */
export async function lookUpWeights(repository: string, folder: string, { env }: HubOptions): Promise<Weights> {
  if (repository === DEFAULT_REPOSITORY) return DEFAULT_WEIGHTS;
  const listing = join(folder, 'listing.json');
  const { sha, siblings, config } = await download(`${hubOf(env)}/api/models/${repository}?blobs=true`, listing, {
    env,
  })
    .then(async () => listingSchema.parse(JSON.parse(await readFile(listing, 'utf8'))))
    .catch((error) => {
      throw notDownloaded(repository, error);
    });
  const files = siblings.filter(({ rfilename }) => IMPORTED_FILE.test(rfilename));
  const isChatMl = JSON.stringify(config?.tokenizer_config?.chat_template ?? '').includes('<|im_start|>');
  if (!isChatMl || !files.some(({ rfilename }) => rfilename.endsWith('.safetensors'))) {
    throw new SetupError(
      `${repository} is not a chat model with safetensors weights and a ChatML template. Serve it with your own Ollama, and name it as ollama:NAME.`,
    );
  }
  return {
    repository,
    revision: sha,
    files: Object.fromEntries(files.map(({ rfilename, lfs }) => [rfilename, lfs?.sha256])),
  };
}

/** Fetches the files that `folder` still lacks. */
export async function fetchWeights(
  { repository, revision, files }: Weights,
  folder: string,
  { env, log }: HubOptions,
): Promise<void> {
  log(`Downloading ${repository}. This happens once.`);
  for (const [name, sha256] of Object.entries(files)) {
    const file = join(folder, name);
    if (existsSync(file)) continue;
    const url = `${hubOf(env)}/${repository}/resolve/${revision}/${name}`;
    await download(url, file, { env, log, sha256 }).catch((error) => {
      throw notDownloaded(repository, error);
    });
  }
}

function hubOf(env: Environment): string {
  return (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

function notDownloaded(repository: string, error: unknown): SetupError {
  return new SetupError(
    `Could not download ${repository} (${messageOf(error)}). Check its name and the network, set HF_ENDPOINT to a mirror, or name another model.`,
  );
}
