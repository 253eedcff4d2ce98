import type { CallRequest } from '../../core/job/calls.js';
import type { ModelOutcome, Refusal } from '../model.js';
import { ChatModel } from './chat-model.js';
import type { ChatRequest } from './request.js';
import { readStream } from './stream.js';

/** Statuses with which a server refuses a stream before any work. */
const UNSUPPORTED = [400, 403, 405, 415, 422, 501];

/**
 * A Chat Completions model that asks for streams, since gateways cut a connection that stays silent while a model
 * writes. It goes back to whole replies if streams are refused or hold no usage.
 */
export class StreamingChatModel extends ChatModel {
  private streams = true;

  protected override async send(chat: ChatRequest, request: CallRequest, abort: AbortSignal): Promise<ModelOutcome> {
    if (!this.streams) return super.send(chat, request, abort);
    const outcome = await this.stream(chat, request, abort);
    if (outcome.kind !== 'refusal' || !refusesStream(outcome.refusal)) return outcome;
    // A stream without `stream_options` may hold no usage, so both fields go together.
    this.stopStreaming('refuses a stream with its usage');
    return { kind: 'adjusted', refusal: outcome.refusal };
  }

  private async stream(chat: ChatRequest, request: CallRequest, abort: AbortSignal): Promise<ModelOutcome> {
    const streamed = { ...chat, stream: true as const, stream_options: { include_usage: true } };
    const end = await this.client.send(streamed, abort, readStream);
    switch (end.kind) {
      case 'streamed':
        if (end.isDone && !end.reply.usage) this.stopStreaming('reports no usage in a stream');
        return this.replied(end.reply, request);
      case 'error-event':
        return this.refused({ status: 200, headers: {}, body: end.data }, chat, request, end.afterWork);
      case 'response':
        return this.read(end.response, chat, request);
      default:
        return end;
    }
  }

  private stopStreaming(why: string): void {
    this.streams = false;
    this.requests.warn('stream', `${why}, so whole replies are asked for.`);
  }
}

function refusesStream({ status, field, afterWork }: Refusal): boolean {
  return field === 'stream' && UNSUPPORTED.includes(status) && !afterWork;
}
