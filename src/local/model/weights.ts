import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { download } from '../download.js';
import { LOCAL_MODEL } from './facts.js';

export interface Weights {
  repository: string;
  revision: string;
  /** Each file's SHA-256. */
  files: Record<string, string>;
}

export const WEIGHTS: Weights = {
  repository: LOCAL_MODEL.repository,
  revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
  files: {
    'config.json': '8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a',
    'tokenizer.json': '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
    'tokenizer_config.json': '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
    'model.safetensors': '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c',
  },
};

/** Fetches the files that `folder` still lacks from Hugging Face, or from the mirror in HF_ENDPOINT. */
export async function fetchWeights(
  { repository, revision, files }: Weights,
  folder: string,
  { env, log }: { env: Environment; log: (line: string) => void },
): Promise<void> {
  const hub = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  log(`Downloading ${repository}. This happens once.`);
  for (const [name, sha256] of Object.entries(files)) {
    const file = join(folder, name);
    if (existsSync(file)) continue;
    await download(`${hub}/${repository}/resolve/${revision}/${name}`, file, { env, log, sha256 }).catch((error) => {
      throw new SetupError(
        `Could not download ${repository} (${messageOf(error)}). Check the network, set HF_ENDPOINT to a mirror, or name another model.`,
      );
    });
  }
}
