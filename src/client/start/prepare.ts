import { type Prepared, prepareRequest } from '../../config/prepare.js';
import type { RunRequest } from '../../core/settings/settings.js';
import type { Setup } from '../setup.js';

export type { Prepared };

/** Checks a request, and resolves it under the client's config. It starts nothing. */
export async function prepare(setup: Setup, given: RunRequest): Promise<Prepared> {
  const [config, registry] = await Promise.all([setup.config(), setup.registry()]);
  return prepareRequest(given, { config, registry, env: setup.env });
}
