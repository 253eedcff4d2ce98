import { z } from 'zod';
import type { CallUsage } from '../../core/budget/usage.js';

/** A larger figure is a server's fault, and is taken as unknown. */
const figure = z.number().nonnegative().max(1e12);
const optionalFigure = figure.optional().catch(undefined);
const details = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);

const usageSchema = z.object({
  prompt_tokens: figure,
  completion_tokens: optionalFigure,
  total_tokens: optionalFigure,
  prompt_cache_hit_tokens: optionalFigure,
  prompt_tokens_details: details({ cached_tokens: optionalFigure, cache_write_tokens: optionalFigure }),
  completion_tokens_details: details({ reasoning_tokens: optionalFigure }),
  // OpenRouter gives a number, and Perplexity an object.
  cost: z
    .union([figure, z.object({ total_cost: figure }).transform(({ total_cost }) => total_cost)])
    .optional()
    .catch(undefined),
  is_byok: z.boolean().catch(false),
  cost_details: details({ upstream_inference_cost: optionalFigure }),
  cost_in_usd_ticks: optionalFigure,
});

const XAI_TICKS_PER_DOLLAR = 1e10;

/** The `usage` of a completion or a chunk. Null if it is missing or unusable. */
export function readUsage(json: unknown): CallUsage | null {
  const usage = usageSchema.safeParse(json).data;
  // Some servers report 0 prompt tokens when they did not count.
  if (!usage?.prompt_tokens || (usage.completion_tokens ?? usage.total_tokens) === undefined) return null;
  const { prompt_tokens: inputTokens, completion_tokens: completion = 0, total_tokens: total = 0 } = usage;
  const cachedTokens = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
  const cacheWriteTokens = usage.prompt_tokens_details?.cache_write_tokens;
  const reasoningTokens = usage.completion_tokens_details?.reasoning_tokens ?? 0;
  const cost = statedCost(usage);
  return {
    inputTokens,
    // OpenAI counts reasoning in the completion. Gemini and xAI bill it as output, but leave it out of that count.
    outputTokens: Math.max(completion + (reasoningTokens > completion ? reasoningTokens : 0), total - inputTokens),
    ...(cachedTokens && { cachedTokens }),
    ...(cacheWriteTokens && { cacheWriteTokens }),
    ...(reasoningTokens && { reasoningTokens }),
    ...(cost !== undefined && { cost }),
  };
}

function statedCost({
  cost,
  is_byok,
  cost_details,
  cost_in_usd_ticks,
}: z.infer<typeof usageSchema>): number | undefined {
  if (!is_byok) return cost ?? (cost_in_usd_ticks && cost_in_usd_ticks / XAI_TICKS_PER_DOLLAR);
  // With the user's own key, OpenRouter's `cost` is its fee alone, and the model's maker bills the rest.
  const upstream = cost_details?.upstream_inference_cost;
  return upstream ? upstream + (cost ?? 0) : undefined;
}
