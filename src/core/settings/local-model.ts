import { fieldError } from '../errors.js';

/** The model behind `--model local`. docs/benchmarks.md has the trial that chose it. */
export const DEFAULT_REPOSITORY = 'HuggingFaceTB/SmolLM2-360M-Instruct';

/** The Hugging Face repository of `local:NAME`, or of `local` if the name is empty. */
export function repositoryOf(name: string): string {
  if (name === '') return DEFAULT_REPOSITORY;
  if (/^\w[\w.-]*\/\w[\w.-]*$/.test(name)) return name;
  throw fieldError(
    ['model'],
    `local:${name} names no Hugging Face repository. Write local:OWNER/NAME, or ollama:${name} for a model of your own Ollama.`,
  );
}
