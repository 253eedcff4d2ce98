import type { Providers } from '../config/providers.js';
import type { Environment } from '../files/folders.js';
import { Endpoints } from '../providers/endpoints.js';

/** Gives the workers that have the same providers the same endpoints, and so one set of rate limits. */
export class SharedEndpoints {
  /** #private, because the keys of this map hold API keys. */
  readonly #byProviders = new Map<string, { endpoints: Endpoints; users: number }>();

  /** The local model stops when its last user leaves. */
  join(
    providers: Providers,
    options: { env: Environment; log?: (line: string) => void },
  ): { endpoints: Endpoints; leave(): Promise<void> } {
    const key = JSON.stringify([...providers]);
    const shared = this.#byProviders.get(key) ?? { endpoints: new Endpoints(providers, options), users: 0 };
    this.#byProviders.set(key, shared);
    shared.users++;
    return {
      endpoints: shared.endpoints,
      async leave() {
        if (--shared.users === 0) await shared.endpoints.stopLocalModels();
      },
    };
  }
}
