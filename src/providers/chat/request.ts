import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { CacheHint, CallRequest, FieldRefusal } from '../../core/job/calls.js';
import { responseSchemaFor } from '../../core/replies/forms.js';
import { Adjustments } from '../adjustments.js';
import { splitAtBreakpoint } from '../breakpoint.js';
import type { CacheRules } from '../cache-rules.js';
import { firstNamed, type RequestBuilder } from '../request-builder.js';
import { type CacheFields, cacheFields } from './caching.js';

export type ChatRequest = ChatCompletionCreateParamsNonStreaming & CacheFields;

/** How errors name each field that can be changed or left out. */
const FIELDS = {
  max_completion_tokens: /max_completion_tokens/i,
  max_tokens: /max_tokens/i,
  temperature: /temperature/i,
  response_format: /response_format|json_schema/i,
  reasoning_effort: /reasoning.?effort/i,
  service_tier: /service.?tier|(?<![\w-])flex (is|processing|tier)/i,
  prompt_cache: /prompt_cache|cache_control|session_id/i,
  // A server that takes only plain text objects to the parts themselves.
  content_parts: /content\W.{0,40}\b(be|expected)\b.{0,20}\bstring\b/i,
};

type Field = keyof typeof FIELDS;

export interface ChatTarget {
  /** The model as the user named it, for warnings. */
  reference: string;
  /** The provider's own name for it. */
  model: string;
  /** Use the tighter schemas that small models need. */
  tightSchema: boolean;
  cacheRules?: CacheRules;
  /** OpenRouter, which chooses among upstreams. */
  isRouter: boolean;
}

export class ChatRequestBuilder implements RequestBuilder<ChatRequest> {
  readonly adjustments: Adjustments<Field>;

  constructor(private readonly target: ChatTarget) {
    this.adjustments = new Adjustments(target.reference);
  }

  get takesCap(): boolean {
    const { droppedFields } = this.adjustments;
    return !droppedFields.has('max_tokens') || !droppedFields.has('max_completion_tokens');
  }

  build(request: CallRequest, cache?: CacheHint): ChatRequest {
    const { adjustments, target } = this;
    // `max_tokens` comes first, because Ollama silently ignores the newer name.
    const capField = adjustments.droppedFields.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens';
    const schema = request.constrained ? responseSchemaFor(request.form, target.tightSchema) : undefined;
    const effort = adjustments.effortOf(request);
    const rules = adjustments.droppedFields.has('prompt_cache') ? undefined : target.cacheRules;
    const parts = adjustments.droppedFields.has('content_parts') ? undefined : splitAtBreakpoint(request, cache, rules);
    const chat: ChatRequest = {
      model: target.model,
      messages: [{ role: 'user', content: request.prompt }],
      ...(rules && cacheFields(rules, parts, target.isRouter)),
      temperature: request.temperature,
      [capField]: adjustments.capOf(request),
      ...(effort && { reasoning_effort: effort as ChatRequest['reasoning_effort'] }),
      ...(adjustments.asksForFlex(request) && { service_tier: 'flex' }),
      ...(schema && {
        response_format: {
          type: 'json_schema',
          json_schema: { name: request.form.name, strict: true, schema: { ...schema } },
        },
      }),
    };
    for (const field of adjustments.droppedFields)
      if (field !== 'prompt_cache' && field !== 'content_parts') delete chat[field];
    return chat;
  }

  adjust(refusal: FieldRefusal, sent: ChatRequest): boolean {
    const { adjustments } = this;
    // The user never asked for the cache's fields, so they are the first suspects of a refusal that names none.
    const named = fieldNamedIn(refusal.field ?? '') ?? 'prompt_cache';
    const isCap = named.startsWith('max_');
    const field = isCap ? (sent.max_tokens ? 'max_tokens' : 'max_completion_tokens') : named;
    const parts = sent.messages.find(({ content }) => Array.isArray(content));
    const value = { ...sent, prompt_cache: sent.prompt_cache_options ?? parts, content_parts: parts }[field];
    if (value === undefined) return false;
    if (isCap && adjustments.lowerCap(refusal, Number(value))) return true;
    if (field === 'reasoning_effort') adjustments.dropEffort(refusal, String(value));
    else if (field === 'service_tier') adjustments.dropFlex(refusal);
    else adjustments.dropField(field, field === 'max_tokens' ? 'max_completion_tokens is sent instead' : undefined);
    return true;
  }
}

export function fieldNamedIn(text: string): Field | undefined {
  return firstNamed(FIELDS, text);
}
