import { createParser } from 'eventsource-parser';
import { parseJson } from '../../core/replies/json.js';
import { type HttpOutcome, MAX_BODY_BYTES } from '../http.js';
import type { NetworkFailure, Reply } from '../model.js';
import { type Completion, readChunk } from './completion.js';

/** Text and thinking together. It is more than any model's output limit, and more than a run can keep. */
const MOST_CHARACTERS = 1_000_000;

/** How a stream ended. */
export type StreamEnd =
  /** `isDone` if the provider marked the end, so that nothing, usage included, was still to come. */
  | { kind: 'streamed'; reply: Reply; isDone: boolean }
  /** An event that holds an error. `afterWork` if the model had begun. */
  | { kind: 'error-event'; data: string; afterWork: boolean }
  | Extract<HttpOutcome, { kind: 'oversized' }>
  | NetworkFailure;

/** Joins the chunks of a completion. It stops reading, and so closes the connection, once the outcome is known. */
export async function readStream(body: AsyncIterable<Uint8Array>): Promise<StreamEnd> {
  const joiner = new ChunkJoiner();
  const decoder = new TextDecoder();
  let end: StreamEnd | undefined;
  const parser = createParser({
    maxBufferSize: MAX_BODY_BYTES,
    onEvent({ event, data }) {
      end ??= joiner.add(data.trim(), event);
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') end ??= { kind: 'oversized', limitBytes: MAX_BODY_BYTES };
    },
  });
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    if (end) return end;
  }
  // Some servers leave out the blank line after their last event.
  parser.feed('\n\n');
  return end ?? joiner.end(false);
}

class ChunkJoiner {
  private readonly reply: Reply = { text: '', finishReason: 'none', usage: null };
  private hasBegun = false;

  /** Gives the stream's end, if this event decides it. */
  add(data: string, event: string | undefined): StreamEnd | undefined {
    if (data === '[DONE]') return this.end(true);
    if (event === 'error') return { kind: 'error-event', data, afterWork: this.hasBegun };
    if (data === '' || event === 'ping') return undefined;
    const chunk = readChunk(parseJson(data));
    // Text may be missing, so what follows cannot be trusted.
    if (!chunk) return lost('sent a stream that cannot be read');
    if (chunk.hasError)
      return { kind: 'error-event', data, afterWork: this.hasBegun || Boolean(chunk.text || chunk.usage) };
    this.join(chunk);
    const { text, thinking = '', declined = '' } = this.reply;
    const isTooLong = text.length + thinking.length + declined.length > MOST_CHARACTERS;
    return isTooLong ? { kind: 'oversized', limitBytes: MOST_CHARACTERS } : undefined;
  }

  end(isDone: boolean): StreamEnd {
    const { reply } = this;
    const hasEnded = reply.finishReason !== 'none' || (isDone && reply.usage !== null);
    return hasEnded ? { kind: 'streamed', reply, isDone } : lost('broke off its answer');
  }

  private join({ text, thinking, declined, finishReason, usage, simulated, hasMessage }: Completion): void {
    const { reply } = this;
    this.hasBegun ||= hasMessage;
    reply.text += text;
    if (thinking) reply.thinking = (reply.thinking ?? '') + thinking;
    if (declined) reply.declined = (reply.declined ?? '') + declined;
    reply.simulated ||= simulated;
    // A running count, or a finish reason, holds only until more text comes.
    const wroteMore = Boolean(text || thinking);
    if (usage || wroteMore) reply.usage = usage;
    if (wroteMore && reply.finishReason === 'stop') reply.finishReason = 'none';
    // A router may add a normal end after its upstream's own reason.
    if (finishReason !== 'none' && ['none', 'stop'].includes(reply.finishReason)) reply.finishReason = finishReason;
  }
}

function lost(description: string): NetworkFailure {
  return { kind: 'network-failure', sent: true, description };
}
