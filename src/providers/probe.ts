import { LOCAL_PROVIDER, locateModel } from '../config/providers.js';
import type { Environment } from '../files/folders.js';
import { findProgram } from '../local/programs.js';
import { attemptCall } from './attempt.js';
import type { Endpoints } from './endpoints.js';

const PROBE_TIMEOUT_MS = 60_000;

/** A real call of a few tokens, judged by the rules that judge every call. */
export async function probeModel(model: string, endpoints: Endpoints, env: Environment): Promise<string> {
  if (locateModel(model, endpoints.providers).provider.name === LOCAL_PROVIDER) {
    const program = await findProgram('ollama', { env, fetch: false }).catch(() => undefined);
    return program ? `it is served by ${program}` : 'it is fetched, with Ollama, on first use';
  }
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const outcome = await attemptCall(
    {
      number: 1,
      sequence: 0,
      pass: 0,
      role: 'author',
      step: 'doctor',
      attempt: 1,
      model,
      prompt: 'Say OK.',
      form: { name: 'text' },
      temperature: 0.8,
      maxTokens: 16,
      constrained: false,
      capped: false,
    },
    await endpoints.of(model),
    { redact: endpoints.redact, stopWaiting: signal, abort: signal, defaultWaitMs: 0 },
  );
  if (outcome.kind === 'answered')
    return [
      `it answered in ${outcome.result.ms} ms.`,
      ...(outcome.result.warnings ?? []).map(({ message }) => message),
    ].join(' ');
  if (outcome.kind === 'rate-limited') return `it is reachable, but at its rate limit: ${outcome.message}`;
  if (outcome.kind === 'obstacle') throw new Error(outcome.obstacle.message);
  throw new Error(
    `${outcome.kind === 'outage' ? outcome.message : 'It did not answer'}. Check that the server runs, and its address.`,
  );
}
