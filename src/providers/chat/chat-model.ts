import type { CallRequest } from '../../core/job/calls.js';
import { parseJson } from '../../core/replies/json.js';
import { classify } from '../classify.js';
import type { HttpResponse } from '../http.js';
import type { CallOptions, Model, ModelOutcome, Reply } from '../model.js';
import type { ChatClient } from './client.js';
import { isPartialCompletion, isReply, readCompletion } from './completion.js';
import { readError, replyBehind } from './error.js';
import type { ChatRequest, RequestBuilder } from './request.js';

/** A model behind OpenAI's Chat Completions API, or an API compatible with it. */
export class ChatModel implements Model {
  constructor(
    /** The provider's own name for the model. */
    private readonly name: string,
    protected readonly client: ChatClient,
    protected readonly requests: RequestBuilder,
    private readonly redactError: (text: string) => string,
  ) {}

  async call(request: CallRequest, { abort }: CallOptions): Promise<ModelOutcome> {
    if (request.capped && !this.requests.takesCap) {
      const message = `${request.model} takes no cap on its reply, so the budget cannot be held. Name another model.`;
      return { kind: 'blocked', park: { cause: 'setup', message } };
    }
    return this.send(this.requests.build(request, this.name), request, abort);
  }

  protected async send(chat: ChatRequest, request: CallRequest, abort: AbortSignal): Promise<ModelOutcome> {
    const outcome = await this.client.send(chat, abort);
    return outcome.kind === 'response' ? this.read(outcome.response, chat, request) : outcome;
  }

  protected read(response: HttpResponse, sent: ChatRequest, request: CallRequest): ModelOutcome {
    if (response.status >= 300) return this.refused(response, sent, request, false);
    const completion = readCompletion(parseJson(response.body));
    if (completion && isReply(completion)) return this.replied(completion, request);
    if (isPartialCompletion(response.body))
      return { kind: 'network-failure', sent: true, description: 'broke off its answer' };
    return this.refused(response, sent, request, Boolean(completion?.text || completion?.thinking));
  }

  protected refused(response: HttpResponse, sent: ChatRequest, request: CallRequest, afterWork: boolean): ModelOutcome {
    const refusal = readError(response, this.redactError);
    refusal.afterWork ||= afterWork;
    const reply = replyBehind(refusal);
    if (reply) return this.replied(reply, request);
    const adjusted = !refusal.afterWork && classify(refusal).action === 'adjust' && this.requests.adjust(refusal, sent);
    return { kind: adjusted ? 'adjusted' : 'refusal', refusal };
  }

  protected replied(reply: Reply, request: CallRequest): ModelOutcome {
    return { kind: 'reply', reply: { ...reply, warnings: this.requests.warningsFor(request) } };
  }
}
