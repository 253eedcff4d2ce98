/** The model behind `--model local`. It is small enough for any laptop, and shows the machinery, not the quality. */
export const LOCAL_MODEL = {
  repository: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  /** Prompt and reply together. Ollama cuts a longer prompt and reports no error, so check first. */
  contextTokens: 8192,
} as const;
