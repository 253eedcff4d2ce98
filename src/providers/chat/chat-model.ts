import type { CallRequest } from '../../core/job/calls.js';
import { lacksCapacity } from '../capacity.js';
import { explainNoCap } from '../explain.js';
import type { CallOptions, Model, ModelOutcome, Reading } from '../model.js';
import { outcomeOf } from '../request-builder.js';
import type { ChatClient } from './client.js';
import type { ChatRequest, ChatRequestBuilder } from './request.js';
import { readChatResponse } from './response.js';

/** A model behind OpenAI's Chat Completions API, or an API compatible with it. */
export class ChatModel implements Model {
  constructor(
    protected readonly client: ChatClient,
    protected readonly requests: ChatRequestBuilder,
    protected readonly redactError: (text: string) => string,
  ) {}

  async call(request: CallRequest, { abort, cache }: CallOptions): Promise<ModelOutcome> {
    if (request.capped && !this.requests.takesCap) return { kind: 'blocked', park: explainNoCap(request) };
    return this.send(this.requests.build(request, cache), request, abort);
  }

  protected async send(chat: ChatRequest, request: CallRequest, abort: AbortSignal): Promise<ModelOutcome> {
    const outcome = await this.client.send(chat, abort);
    if (outcome.kind !== 'response') return outcome;
    return this.outcomeOf(readChatResponse(outcome.response, this.redactError), chat, request);
  }

  protected outcomeOf(reading: Reading, sent: ChatRequest, request: CallRequest): ModelOutcome {
    if (reading.kind === 'refusal' && sent.service_tier === 'flex' && lacksCapacity(reading.refusal))
      return { kind: 'no-capacity', refusal: reading.refusal };
    return outcomeOf(reading, this.requests, sent, request);
  }
}
