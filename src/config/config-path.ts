import { existsSync } from 'node:fs';
import type { Environment } from '../files/folders.js';

const CONFIG_FILE = 'autoreason.yaml';

/** The config that applies where none is named, if there is one. */
export function defaultConfigPath(env: Environment): string | undefined {
  return env.AUTOREASON_CONFIG || (existsSync(CONFIG_FILE) ? CONFIG_FILE : undefined);
}
