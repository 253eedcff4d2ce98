import { z } from 'zod';
import type { CallUsage } from '../../core/budget/usage.js';
import { parseJson } from '../../core/replies/json.js';
import type { Reply } from '../model.js';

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

type Completion = z.infer<typeof completionSchema>;

/** Finish reasons that some providers spell differently. */
const FINISH_ALIASES: Record<string, string> = {
  max_tokens: 'length',
  model_length: 'length',
  safety: 'content_filter',
};

/** The reply in a completion. Null if the body is something else, such as an error sent with status 200. */
export function readCompletion(body: string): Reply | null {
  const completion = completionSchema.safeParse(parseJson(body)).data;
  if (!completion || (completion.choices[0].error && !completion.usage)) return null;
  const [{ message, finish_reason }] = completion.choices;
  const finishReason = finish_reason?.toLowerCase() || 'none';
  return {
    text: Array.isArray(message.content)
      ? message.content.map((part) => (part.type === 'text' ? (part.text ?? '') : '')).join('')
      : (message.content ?? ''),
    thinking: message.reasoning_content ?? message.reasoning,
    declined: message.refusal,
    finishReason: FINISH_ALIASES[finishReason] ?? finishReason,
    usage: usageOf(completion),
    simulated: completion.system_fingerprint === 'simulated',
  };
}

/** Whether a body is the start of a completion, ended early by a closed connection. */
export function isPartialCompletion(body: string): boolean {
  return /^\s*\{[\s\S]{0,2000}"content"/.test(body) && !body.trimEnd().endsWith('}');
}

function usageOf({ usage }: Completion): CallUsage | null {
  // Some servers report 0 prompt tokens when they did not count.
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
