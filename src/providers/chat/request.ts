import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { CallRequest } from '../../core/job/calls.js';
import type { Warning } from '../../core/job/warnings.js';
import { responseSchemaFor } from '../../core/replies/forms.js';
import type { Refusal } from '../model.js';

export type ChatRequest = ChatCompletionCreateParamsNonStreaming;

type AdjustableField = 'max_completion_tokens' | 'max_tokens' | 'temperature' | 'response_format' | 'reasoning_effort';

/** Builds the requests for one model, without the fields that it has refused before. */
export class RequestBuilder {
  private readonly refused = new Set<AdjustableField>();
  private highestCap = Number.POSITIVE_INFINITY;
  /** What the model said of each reasoning effort that it refused. It may well take another. */
  private readonly refusedEfforts = new Map<string, string>();
  private readonly warnings: Warning[] = [];

  constructor(
    /** The model as the user named it, for warnings. */
    private readonly reference: string,
    /** Use the tighter schemas that small models need. */
    private readonly tightSchema: boolean,
  ) {}

  get takesCap(): boolean {
    return !this.refused.has('max_tokens') || !this.refused.has('max_completion_tokens');
  }

  /** One for each change to a request. They go with every reply, and a run keeps one of each code. */
  warningsFor({ reasoningEffort = '' }: CallRequest): Warning[] {
    const said = this.refusedEfforts.get(reasoningEffort);
    if (said === undefined) return this.warnings;
    const message = `${this.reference} does not take the reasoning effort "${reasoningEffort}", so it is left out: "${said}"`;
    return [...this.warnings, { code: 'unsupported-reasoning-effort', message }];
  }

  build(request: CallRequest, model: string): ChatRequest {
    // `max_tokens` comes first, because Ollama silently ignores the newer name.
    const capField = this.refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens';
    const schema = request.constrained ? responseSchemaFor(request.form, this.tightSchema) : undefined;
    const effort = request.reasoningEffort;
    const chat: ChatRequest = {
      model,
      messages: [{ role: 'user', content: request.prompt }],
      temperature: request.temperature,
      [capField]: Math.min(request.maxTokens, this.highestCap),
      ...(effort &&
        !this.refusedEfforts.has(effort) && { reasoning_effort: effort as ChatRequest['reasoning_effort'] }),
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

  /** Changes later requests to avoid this refusal of `sent`. False if there is nothing left to change. */
  adjust(refusal: Refusal, sent: ChatRequest): boolean {
    const named = fieldNamedIn(refusal.field ?? '');
    if (!named) return false;
    const sentCap = sent.max_tokens ?? sent.max_completion_tokens;
    const isCap = named.startsWith('max_');
    const field = isCap ? (sent.max_tokens ? 'max_tokens' : 'max_completion_tokens') : named;
    if (sent[field] === undefined) return false;
    if (field === 'reasoning_effort') {
      this.refusedEfforts.set(String(sent[field]), refusal.message);
      return true;
    }
    const ceiling = isCap && sentCap ? ceilingIn(refusal.message, sentCap) : undefined;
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

  warn(what: string, message: string): void {
    const code = `unsupported-${what}`;
    if (!this.warnings.some((old) => old.code === code))
      this.warnings.push({ code, message: `${this.reference} ${message}` });
  }
}

/** The first adjustable field that an error names, since "use X instead" comes after the field at fault. */
export function fieldNamedIn(text: string): AdjustableField | undefined {
  const named = /max_completion_tokens|max_tokens|temperature|response_format|json_schema|reasoning.?effort/i
    .exec(text)?.[0]
    .toLowerCase();
  if (named?.startsWith('reasoning')) return 'reasoning_effort';
  return named === 'json_schema' ? 'response_format' : (named as AdjustableField | undefined);
}

/** The highest reply cap that a model allows, if its error says that the cap sent was too high. */
function ceilingIn(message: string, sent: number): number | undefined {
  if (!/too (large|high|big)|at most|maximum|exceed|less than|range|between|<|>/i.test(message)) return undefined;
  const numbers = [...message.matchAll(/(?<![\w.-])\d[\d,]*(?![\w-])/g)].map(([digits]) =>
    Number(digits.replaceAll(',', '')),
  );
  const lower = numbers.filter((value) => value >= 512 && value < sent);
  return lower.length > 0 ? Math.max(...lower) : undefined;
}
