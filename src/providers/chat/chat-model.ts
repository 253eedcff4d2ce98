import type { CallRequest } from '../../core/job/calls.js';
import { parseJson } from '../../core/replies/json.js';
import { classify } from '../classify.js';
import type { CallOptions, Model, ModelOutcome, Reply } from '../model.js';
import type { ChatClient } from './client.js';
import { isPartialCompletion, isReply, readCompletion } from './completion.js';
import { readError, replyBehind } from './error.js';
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
    const completion = response.status < 300 ? readCompletion(parseJson(response.body)) : null;
    if (completion && isReply(completion)) return this.replied(completion, request);
    if (response.status < 300 && isPartialCompletion(response.body))
      return { kind: 'network-failure', sent: true, description: 'broke off its answer' };
    const refusal = readError(response, this.redactError);
    if (completion?.text || completion?.thinking) refusal.afterWork = true;
    const reply = replyBehind(refusal);
    if (reply) return this.replied(reply, request);
    const adjusted = !refusal.afterWork && classify(refusal).action === 'adjust' && this.requests.adjust(refusal, chat);
    return { kind: adjusted ? 'adjusted' : 'refusal', refusal };
  }

  private replied(reply: Reply, request: CallRequest): ModelOutcome {
    return { kind: 'reply', reply: { ...reply, warnings: this.requests.warningsFor(request) } };
  }
}
