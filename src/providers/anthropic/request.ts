import type {
  MessageCreateParamsNonStreaming,
  OutputConfig,
  TextBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import type { CacheHint, CallRequest, FieldRefusal } from '../../core/job/calls.js';
import { responseSchemaFor } from '../../core/replies/forms.js';
import { Adjustments } from '../adjustments.js';
import { splitAtBreakpoint } from '../breakpoint.js';
import type { CacheRules } from '../cache-rules.js';
import { firstNamed, type RequestBuilder } from '../request-builder.js';

/** The SDK no longer lists `temperature`, since only older models take it. */
export type MessageRequest = MessageCreateParamsNonStreaming & { temperature?: number };

/** How errors name each field that can be changed or left out. */
const FIELDS = {
  max_tokens: /max_tokens/i,
  temperature: /temperature/i,
  effort: /\beffort\b/i,
  output_format: /output.?(config.)?format|json_schema|structured output/i,
  output_config: /output_config(?!\.)/i,
  thinking: /adaptive|(?<![\w-])thinking(?![\w-])/i,
  cache_control: /cache_control/i,
};

type Field = keyof typeof FIELDS;

const HIGHEST_TEMPERATURE = 1;

export interface MessageTarget {
  /** The model as the user named it, for warnings. */
  reference: string;
  /** The provider's own name for it. */
  model: string;
  cacheRules?: CacheRules;
}

export class MessageRequestBuilder implements RequestBuilder<MessageRequest> {
  readonly adjustments: Adjustments<Field>;
  readonly takesCap = true;

  constructor(private readonly target: MessageTarget) {
    this.adjustments = new Adjustments(target.reference);
  }

  build(request: CallRequest, cache?: CacheHint): MessageRequest {
    const { adjustments } = this;
    const takes = (field: Field): boolean => !adjustments.droppedFields.has(field);
    const effort = adjustments.effortOf(request) as OutputConfig['effort'];
    // Anthropic refuses the keywords of the tight schemas.
    const schema = request.constrained && takes('output_format') && responseSchemaFor(request.form, false);
    const output: OutputConfig = {
      ...(effort && { effort }),
      ...(schema && { format: { type: 'json_schema', schema: { ...schema } } }),
    };
    // Some models think only if asked to, whatever the effort. A model that thinks takes no temperature.
    const thinks = effort && takes('thinking');
    const parts = takes('cache_control') && splitAtBreakpoint(request, cache, this.target.cacheRules);
    return {
      model: this.target.model,
      max_tokens: adjustments.capOf(request),
      messages: [{ role: 'user', content: parts ? blocksOf(parts) : request.prompt }],
      ...(thinks && { thinking: { type: 'adaptive', display: 'summarized' } }),
      ...(!thinks && takes('temperature') && { temperature: Math.min(request.temperature, HIGHEST_TEMPERATURE) }),
      ...((effort || schema) && takes('output_config') && { output_config: output }),
    };
  }

  adjust(refusal: FieldRefusal, sent: MessageRequest): boolean {
    const { adjustments } = this;
    const field = fieldNamedIn(refusal.field ?? '');
    const { effort, format } = sent.output_config ?? {};
    if (field === 'max_tokens') return adjustments.lowerCap(refusal, sent.max_tokens);
    const marked = sent.messages.find(({ content }) => Array.isArray(content));
    if (!field || { ...sent, effort, output_format: format, cache_control: marked }[field] === undefined) return false;
    if (field === 'effort') adjustments.dropEffort(refusal, String(effort));
    else adjustments.dropField(field);
    return true;
  }
}

function blocksOf([prefix, rest]: [string, string]): TextBlockParam[] {
  return [
    { type: 'text', text: prefix, cache_control: { type: 'ephemeral' } },
    { type: 'text', text: rest },
  ];
}

export function fieldNamedIn(text: string): Field | undefined {
  return firstNamed(FIELDS, text);
}
