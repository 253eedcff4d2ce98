import { z } from 'zod';
import { type CallUsage, costOf } from '../core/budget/usage.js';
import type { CallRequest, CallResult } from '../core/job/calls.js';
import type { Warning } from '../core/job/warnings.js';
import { byteLength, estimateTokens, kilobytes, MAX_REPLY_BYTES } from '../core/limits.js';
import { readReply } from '../core/replies/forms.js';
import { parseJson } from '../core/replies/json.js';
import { splitThinking } from '../core/replies/thinking.js';

const tokens = z.number().nonnegative().optional().catch(undefined);
const optionalText = z.string().optional().catch(undefined);

const completionSchema = z.object({
  system_fingerprint: optionalText,
  choices: z.tuple(
    [
      z.object({
        finish_reason: z.string().nullish(),
        error: z.unknown().optional(),
        message: z.object({
          content: z.union([z.string(), z.array(z.object({ type: optionalText, text: optionalText }))]).nullish(),
          refusal: optionalText,
          reasoning: optionalText,
          reasoning_content: optionalText,
        }),
      }),
    ],
    z.unknown(),
  ),
  usage: z
    .object({
      prompt_tokens: z.number().nonnegative(),
      completion_tokens: tokens,
      total_tokens: tokens,
      cost: tokens,
      prompt_cache_hit_tokens: tokens,
      prompt_tokens_details: z.object({ cached_tokens: tokens }).optional().catch(undefined),
      completion_tokens_details: z.object({ reasoning_tokens: tokens }).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});

export type Completion = z.infer<typeof completionSchema>;

/** Null if the body is something else, such as an error sent with status 200. */
export function parseCompletion(body: string): Completion | null {
  const completion = completionSchema.safeParse(parseJson(body)).data;
  return completion && !(completion.choices[0].error && !completion.usage) ? completion : null;
}

const UNFINISHED: Record<string, string> = {
  length: 'it was cut off at the token cap',
  content_filter: "the provider's content filter stopped it",
  error: 'the provider broke it off with an error',
  abort: 'the provider aborted it',
  none: 'it has no finish reason, so it may be cut off',
};
const OTHER_NAMES: Record<string, string> = { max_tokens: 'length', model_length: 'length', safety: 'content_filter' };

export function resultOfCompletion(
  completion: Completion,
  request: CallRequest,
  redact: (text: string) => string,
): Omit<CallResult, 'ms'> {
  const [{ message, finish_reason }] = completion.choices;
  const content = Array.isArray(message.content)
    ? message.content.map((part) => (part.type === 'text' ? (part.text ?? '') : '')).join('')
    : (message.content ?? '');
  const { answer: reply, thinking: inline } = splitThinking(redact(content));
  const thinking = redact(message.reasoning_content ?? message.reasoning ?? '') || inline;
  const stated = finish_reason?.toLowerCase() || 'none';
  const finishReason = OTHER_NAMES[stated] ?? stated;
  const usage = usageOf(completion);
  const billed = {
    finishReason,
    usage,
    cost: usage && costOf(usage, request.price),
    warnings: warningsOf(completion, usage),
  };

  if (byteLength(reply) > MAX_REPLY_BYTES)
    return { ...billed, ...oversized(reply.slice(0, 2000), kilobytes(byteLength(reply))) };
  const kept = { ...billed, reply, ...(thinking && { thinking: thinking.slice(0, MAX_REPLY_BYTES / 3) }) };
  if (message.refusal) return { ...kept, reply: redact(message.refusal).slice(0, 2000), fault: 'it was a refusal' };
  const fault = UNFINISHED[finishReason] ?? (reply === '' ? 'it was empty' : undefined);
  if (fault) return { ...kept, fault };
  const reading = readReply(reply, request.form);
  return 'value' in reading ? { ...kept, answer: reading.value } : { ...kept, fault: reading.fault };
}

export function oversized(start: string, size: string): Pick<CallResult, 'reply' | 'fault' | 'obstacle'> {
  const message = `A reply of ${size} is past the limit of ${kilobytes(MAX_REPLY_BYTES)}. Lower --max-tokens, or ask for a shorter document.`;
  return { reply: start, fault: 'it was too large to keep', obstacle: { action: 'fail', message } };
}

function usageOf({ usage }: Completion): CallUsage | null {
  // No prompt has no tokens: 0 is how some servers say that they did not count.
  if (!usage?.prompt_tokens || (usage.completion_tokens ?? usage.total_tokens) === undefined) return null;
  const cachedTokens = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
  const reasoningTokens = usage.completion_tokens_details?.reasoning_tokens;
  return {
    inputTokens: usage.prompt_tokens,
    // OpenAI counts reasoning in the completion. Gemini bills it as output, but shows it only in the total.
    outputTokens: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - usage.prompt_tokens),
    ...(cachedTokens && { cachedTokens }),
    ...(reasoningTokens && { reasoningTokens }),
    ...(usage.cost !== undefined && { cost: usage.cost }),
  };
}

function warningsOf(completion: Completion, usage: CallUsage | null): Warning[] {
  const warnings: Warning[] = [];
  if (completion.system_fingerprint === 'simulated') {
    warnings.push({
      code: 'simulated',
      message: 'The model is simulated: a script wrote these replies, so they say nothing about quality.',
    });
  }
  if (!usage) {
    warnings.push({
      code: 'usage-unknown',
      message:
        'The provider reported no usage, so tokens are estimated and cost is unknown. A budget charges such a call its reserve.',
    });
  }
  return warnings;
}

/** The smallest window that a server cuts to is 2,048 tokens, so a shorter prompt is never suspected. */
const FEWEST_SUSPECT_WORDS = 1500;

/** Whether a server has dropped part of the prompt without saying so, as Ollama does past its window. */
export function wasTruncated(prompt: string, usage: CallUsage, isLocalServer: boolean): boolean {
  const counted = usage.inputTokens + (usage.cachedTokens ?? 0);
  const estimate = estimateTokens(prompt);
  const fillsWindow = counted >= 2047 && [0, 1].some((spare) => Number.isInteger(Math.log2(counted + spare)));
  // Among many calls to a hosted provider, some count exactly a power of two by chance.
  if (fillsWindow && (isLocalServer || estimate > counted * 1.25)) return true;
  if (counted > estimate / 1.5) return false;
  // Every word, and every two Chinese or Japanese characters, take at least a token.
  const fewest = prompt.match(/[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+/g)?.length ?? 0;
  return fewest >= FEWEST_SUSPECT_WORDS && counted < fewest * 0.8;
}
