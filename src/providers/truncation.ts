import type { Provider } from '../config/providers.js';
import type { CallUsage } from '../core/budget/usage.js';
import { estimateTokens } from '../core/limits.js';

/** The smallest window that a server cuts to is 2,048 tokens, so a shorter prompt is never suspected. */
const FEWEST_SUSPECT_WORDS = 1500;

/** Whether a server has dropped part of the prompt without saying so, as Ollama does past its window. */
export function wasTruncated(
  prompt: string,
  usage: CallUsage,
  { constrained, hosted }: Pick<Provider, 'constrained' | 'hosted'>,
): boolean {
  const counted = usage.inputTokens + (usage.cachedTokens ?? 0);
  const estimate = estimateTokens(prompt);
  const looksShort = estimate > counted * 1.25;
  // Among many calls to a hosted provider, some count exactly a window's size by chance.
  if ([0, 1].some((spare) => isUsualWindow(counted + spare)) && (constrained || looksShort)) return true;
  // Newer Ollama keeps half its window and half of the first four or five tokens.
  const halvedWindows = [2, 3].map((kept) => 2 * (counted - kept));
  if (looksShort && halvedWindows.some(hosted ? isUsualWindow : isRoundWindow)) return true;
  if (!hosted && halvedWindows.some((window) => isUsualWindow(window) && mostTokens(prompt) > window)) return true;
  if (counted > estimate / 1.5) return false;
  // Every word, and every two Chinese or Japanese characters, take at least a token.
  const fewest = prompt.match(/[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+/g)?.length ?? 0;
  return fewest >= FEWEST_SUSPECT_WORDS && counted < fewest * 0.8;
}

function isUsualWindow(tokens: number): boolean {
  return tokens >= 2048 && Number.isInteger(Math.log2(tokens));
}

function isRoundWindow(tokens: number): boolean {
  return tokens >= 2048 && (tokens % 1024 === 0 || tokens % 1000 === 0);
}

/** A high count, for dense text: a token for every three letters of a word, and for each digit or sign. */
function mostTokens(text: string): number {
  return text.match(/[A-Za-z][a-z]{0,2}|\S|\n/g)?.length ?? 0;
}
