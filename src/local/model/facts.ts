/** The model behind `--model local`. It is small enough for any laptop, and too small to write well. */
export const LOCAL_MODEL = {
  repository: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  /** Prompt and reply together. Ollama cuts a longer prompt and reports no error, so check first. */
  contextTokens: 8192,
} as const;
