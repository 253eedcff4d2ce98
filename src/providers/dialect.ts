import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { CallRequest } from '../core/job/calls.js';
import type { Warning } from '../core/job/warnings.js';
import { responseSchemaFor } from '../core/replies/forms.js';
import type { AdjustableField } from './decide.js';

export type ChatRequest = ChatCompletionCreateParamsNonStreaming;

/** What one model has been found not to take. The worker remembers it for all later calls. */
export class Dialect {
  private readonly refused = new Set<AdjustableField>();
  private highestCap = Number.POSITIVE_INFINITY;
  /** A run keeps one warning for each code, so it is told once. */
  readonly warnings: Warning[] = [];

  constructor(private readonly reference: string) {}

  get takesCap(): boolean {
    return !this.refused.has('max_tokens') || !this.refused.has('max_completion_tokens');
  }

  chatRequest(request: CallRequest, model: string, tightSchema: boolean): ChatRequest {
    // `max_tokens` comes first, because Ollama ignores the newer name without a word.
    const capField = this.refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens';
    const schema = request.constrained ? responseSchemaFor(request.form, tightSchema) : undefined;
    const chat: ChatRequest = {
      model,
      messages: [{ role: 'user', content: request.prompt }],
      temperature: request.temperature,
      [capField]: Math.min(request.maxTokens, this.highestCap),
      ...(schema && {
        response_format: {
          type: 'json_schema',
          json_schema: { name: request.form.name, strict: true, schema: { ...schema } },
        },
      }),
    };
    for (const field of this.refused) delete chat[field];
    return chat;
  }

  /** Learns from a refusal of `sent`. False if there is nothing left to change. */
  learn(named: AdjustableField, message: string, sent: ChatRequest): boolean {
    const sentCap = sent.max_tokens ?? sent.max_completion_tokens;
    const isCap = named.startsWith('max_');
    const field = isCap ? (sent.max_tokens ? 'max_tokens' : 'max_completion_tokens') : named;
    if (sent[field] === undefined) return false;
    const ceiling = isCap && sentCap ? ceilingIn(message, sentCap) : undefined;
    if (ceiling) {
      this.highestCap = Math.min(this.highestCap, ceiling);
      this.warn('reply-cap', `writes at most ${ceiling} tokens, so that is its reply cap.`);
      return true;
    }
    this.refused.add(field);
    const instead = field === 'max_tokens' ? 'max_completion_tokens is sent instead' : 'it is left out';
    this.warn(field.replaceAll('_', '-'), `does not take ${field}, so ${instead}.`);
    return true;
  }

  private warn(what: string, message: string): void {
    const code = `unsupported-${what}`;
    if (!this.warnings.some((old) => old.code === code))
      this.warnings.push({ code, message: `${this.reference} ${message}` });
  }
}

/** The limit in a message that takes the field but finds its value too high. */
function ceilingIn(message: string, sent: number): number | undefined {
  if (!/too (large|high|big)|at most|maximum|exceed|less than|range|between|<|>/i.test(message)) return undefined;
  const numbers = [...message.matchAll(/(?<![\w.-])\d[\d,]*(?![\w-])/g)].map(([digits]) =>
    Number(digits.replaceAll(',', '')),
  );
  const lower = numbers.filter((value) => value >= 512 && value < sent);
  return lower.length > 0 ? Math.max(...lower) : undefined;
}
