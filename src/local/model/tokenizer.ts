import { readFile, writeFile } from 'node:fs/promises';

/** Ollama knows this pattern by its hash, as Qwen2's. It keeps a space with the mark that follows, as GPT-2's does. */
const KNOWN_SPLIT = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/**
 * Copies a tokenizer.json for Ollama's import. Of one that names no pattern, as SmolLM2's, Ollama would split every mark
 * from its space, and the model would read tokens that it was not trained on. So the copy names the nearest known one.
 */
export async function copyTokenizer(from: string, to: string): Promise<void> {
  const tokenizer = JSON.parse(await readFile(from, 'utf8'));
  const steps: { type: string; pattern?: object }[] | undefined = tokenizer.pre_tokenizer?.pretokenizers;
  if (steps?.every(({ type }) => type !== 'Split')) steps.push({ type: 'Split', pattern: { Regex: KNOWN_SPLIT } });
  await writeFile(to, JSON.stringify(tokenizer));
}
