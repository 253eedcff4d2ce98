import { resolve } from 'node:path';
import envPaths from 'env-paths';

export type Environment = Readonly<Record<string, string | undefined>>;

const standard = envPaths('autoreason', { suffix: '' });

/** All local state: the run store, the embedded server's database, and locks. */
export function homeFolder(env: Environment = process.env): string {
  return resolve(env.AUTOREASON_HOME || standard.data);
}

/** Downloads, which every home shares and which can be deleted at any time. */
export function cacheFolder(env: Environment = process.env): string {
  return resolve(env.AUTOREASON_CACHE || standard.cache);
}
