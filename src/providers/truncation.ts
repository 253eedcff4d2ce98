import type { CallUsage } from '../core/budget/usage.js';
import { estimateTokens } from '../core/limits.js';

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
