import { LOCAL_PROVIDER, locateModel, type Provider, type Providers } from '../config/providers.js';
import type { Environment } from '../files/folders.js';
import type { LocalModel } from '../local/model/start.js';
import { Dialect } from './dialect.js';
import { Gate } from './gate.js';
import { type Redactor, redactor } from './redact.js';

/** All that a worker needs to call one model. */
export interface Endpoint {
  provider: Provider;
  baseUrl: string;
  model: string;
  gate: Gate;
  dialect: Dialect;
}

/** A worker's providers, with what it learns of them as it runs. */
export class Endpoints {
  readonly redact: Redactor;
  private readonly gates = new Map<string, Gate>();
  private readonly dialects = new Map<string, Dialect>();
  private local?: Promise<LocalModel>;

  constructor(
    readonly providers: Providers,
    private readonly options: { env: Environment; log?: (line: string) => void },
  ) {
    this.redact = redactor([...providers.values()].flatMap(({ secrets }) => secrets));
  }

  async of(reference: string): Promise<Endpoint> {
    const { provider, model } = locateModel(reference, this.providers);
    const gate = this.gates.get(provider.name) ?? new Gate(provider);
    const dialect = this.dialects.get(reference) ?? new Dialect(reference);
    this.gates.set(provider.name, gate);
    this.dialects.set(reference, dialect);
    const address = provider.name === LOCAL_PROVIDER ? await this.localModel() : { baseUrl: provider.baseUrl, model };
    return { provider, baseUrl: address.baseUrl, model: address.model, gate, dialect };
  }

  /** The local model is started again by the next call that needs it. */
  async stopLocalModel(): Promise<void> {
    const local = this.local;
    this.local = undefined;
    await local?.then(
      ({ stop }) => stop(),
      () => {},
    );
  }

  private localModel(): Promise<LocalModel> {
    this.local ??= import('../local/model/start.js')
      .then(({ startLocalModel }) => startLocalModel(this.options))
      .catch((error) => {
        this.local = undefined;
        throw error;
      });
    return this.local;
  }
}
