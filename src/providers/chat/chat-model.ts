import type { CallRequest } from '../../core/job/calls.js';
import { classify } from '../classify.js';
import type { CallOptions, Model, ModelOutcome } from '../model.js';
import type { ChatClient } from './client.js';
import { isPartialCompletion, readCompletion } from './completion.js';
import { readError } from './error.js';
import type { RequestBuilder } from './request.js';

/** A model behind OpenAI's Chat Completions API, or an API compatible with it. */
export class ChatModel implements Model {
  constructor(
    /** The provider's own name for the model. */
    private readonly name: string,
    private readonly client: ChatClient,
    private readonly requests: RequestBuilder,
    private readonly redactError: (text: string) => string,
  ) {}

  async call(request: CallRequest, { abort }: CallOptions): Promise<ModelOutcome> {
    if (request.capped && !this.requests.takesCap) {
      const message = `${request.model} takes no cap on its reply, so the budget cannot be held. Name another model.`;
      return { kind: 'blocked', park: { cause: 'setup', message } };
    }
    const chat = this.requests.build(request, this.name);
    const outcome = await this.client.send(chat, abort);
    if (outcome.kind !== 'response') return outcome;

    const { response } = outcome;
    if (response.status < 300) {
      const reply = readCompletion(response.body);
      if (reply) return { kind: 'reply', reply: { ...reply, warnings: this.requests.warnings } };
      if (isPartialCompletion(response.body))
        return { kind: 'network-failure', sent: true, description: 'broke off its answer' };
    }
    const refusal = readError(response, this.redactError);
    const adjusted = classify(refusal).action === 'adjust' && this.requests.adjust(refusal, chat);
    return adjusted ? { kind: 'adjusted' } : { kind: 'refusal', refusal };
  }
}
