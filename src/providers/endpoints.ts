import type { Dispatcher } from 'undici';
import { LOCAL_PROVIDER, locateModel, type Provider, type Providers } from '../config/providers.js';
import { lacksTier } from '../config/service-tiers.js';
import { SetupError } from '../core/errors.js';
import type { Environment } from '../files/folders.js';
import type { LocalModel } from '../local/model/start.js';
import { AnthropicModel } from './anthropic/anthropic-model.js';
import { AnthropicClient, messagesUrl, VERSION_HEADER } from './anthropic/client.js';
import { MessageRequestBuilder } from './anthropic/request.js';
import type { Endpoint } from './attempt.js';
import { AnthropicBatches } from './batch/anthropic.js';
import { BatchModel } from './batch/batch-model.js';
import { BatchHttp } from './batch/http.js';
import { OpenAiBatches } from './batch/openai.js';
import { cacheRulesOf, isOpenRouter } from './cache-rules.js';
import { ChatModel } from './chat/chat-model.js';
import { apiRoot, ChatClient } from './chat/client.js';
import { ChatRequestBuilder, type ChatTarget } from './chat/request.js';
import { StreamingChatModel } from './chat/streaming-chat-model.js';
import { agentFor } from './http.js';
import { withLimits, withoutFlex } from './middleware.js';
import type { Model } from './model.js';
import { RateLimiter } from './rate-limiter.js';
import { type Redactor, redactor } from './redact.js';

/** Builds the model for each reference, and holds the state that a worker's calls share. */
export class Endpoints {
  readonly redact: Redactor;
  private readonly limiters = new Map<string, RateLimiter>();
  private readonly chatClients = new Map<string, ChatClient>();
  private readonly anthropicClients = new Map<string, AnthropicClient>();
  private readonly endpoints = new Map<string, Endpoint>();
  private readonly batchAgents = new Map<string, Dispatcher>();
  private readonly localModels = new Map<string, Promise<LocalModel>>();

  constructor(
    readonly providers: Providers,
    private readonly options: { env: Environment; log?: (line: string) => void },
  ) {
    this.redact = redactor([...providers.values()].flatMap(({ secrets }) => secrets));
  }

  async of(reference: string): Promise<Endpoint> {
    const { provider, model: name } = locateModel(reference, this.providers);
    // The local model's address is known only once it has started, and changes when it starts again.
    const { baseUrl, model } =
      provider.name === LOCAL_PROVIDER ? await this.localModel(name) : { baseUrl: provider.baseUrl, model: name };
    return cached(this.endpoints, `${baseUrl} ${reference}`, () => {
      const limiter = cached(this.limiters, provider.name, () => new RateLimiter(provider));
      const limited = withLimits(this.modelAt(baseUrl, provider, reference, model), provider, limiter);
      return { provider, model: lacksTier(reference, 'flex', this.providers) ? withoutFlex(limited) : limited };
    });
  }

  private modelAt(baseUrl: string, provider: Provider, reference: string, model: string): Model {
    const { name, headers, stream } = provider;
    const address = `${name} ${baseUrl}`;
    const target = targetOf(provider, reference, model);
    if (provider.api === 'anthropic') {
      const client = cached(this.anthropicClients, address, () => new AnthropicClient(baseUrl, headers));
      return new AnthropicModel(client, new MessageRequestBuilder(target), this.redact.error, stream);
    }
    const client = cached(this.chatClients, address, () => new ChatClient(baseUrl, headers));
    const requests = new ChatRequestBuilder(target);
    return new (stream ? StreamingChatModel : ChatModel)(client, requests, this.redact.error);
  }

  /** `signal` aborts its requests. */
  batched(reference: string, signal: AbortSignal): BatchModel {
    const { provider, model } = locateModel(reference, this.providers);
    const { name, baseUrl, batch } = provider;
    if (!batch)
      throw new SetupError(`${reference} has no Batch API on this worker. Give every worker the same providers.`);
    const agent = cached(this.batchAgents, name, () => agentFor(baseUrl));
    const httpAt = (url: URL, headers: Record<string, string>): BatchHttp =>
      new BatchHttp(agent, url, headers, this.redact.error, signal);
    const target = targetOf(provider, reference, model);
    if (batch.api === 'chat') {
      const batches = new OpenAiBatches(httpAt(apiRoot(baseUrl), batch.headers));
      return new BatchModel(provider, batches, () => new ChatRequestBuilder(target), this.redact);
    }
    const batches = new AnthropicBatches(httpAt(messagesUrl(baseUrl), { ...VERSION_HEADER, ...batch.headers }));
    return new BatchModel(provider, batches, () => new MessageRequestBuilder(target), this.redact);
  }

  /** Each is started again by the next call that needs it. */
  async stopLocalModels(): Promise<void> {
    const started = [...this.localModels.values()];
    this.localModels.clear();
    await Promise.allSettled(started.map(async (local) => (await local).stop()));
  }

  private localModel(name: string): Promise<LocalModel> {
    return cached(this.localModels, name, () =>
      import('../local/model/start.js')
        .then(({ startLocalModel }) => startLocalModel(name, this.options))
        .catch((error) => {
          this.localModels.delete(name);
          throw error;
        }),
    );
  }
}

function targetOf(provider: Provider, reference: string, model: string): ChatTarget {
  const cacheRules = cacheRulesOf(provider, model);
  return { reference, model, cacheRules, tightSchema: provider.constrained, isRouter: isOpenRouter(provider) };
}

function cached<Value>(cache: Map<string, Value>, key: string, create: () => Value): Value {
  const value = cache.get(key) ?? create();
  cache.set(key, value);
  return value;
}
