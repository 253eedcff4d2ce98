import { LOCAL_PROVIDER, locateModel } from '../config/providers.js';
import type { Environment } from '../files/folders.js';
import { findProgram } from '../local/programs.js';
import { attemptCall } from './attempt.js';
import type { Endpoints } from './endpoints.js';

const PROBE_TIMEOUT_MS = 60_000;

/** Makes a real call of a few tokens, and describes how it went. Throws if the model cannot be used. */
export async function probeModel(model: string, endpoints: Endpoints, env: Environment): Promise<string> {
  if (locateModel(model, endpoints.providers).provider.name === LOCAL_PROVIDER) {
    const program = await findProgram('ollama', { env, fetch: false }).catch(() => undefined);
    return program ? `it is served by ${program}` : 'it is fetched, with Ollama, on first use';
  }
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const attempt = await attemptCall(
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
  if (attempt.kind === 'answered')
    return [
      `it answered in ${attempt.result.ms} ms.`,
      ...(attempt.result.warnings ?? []).map(({ message }) => message),
    ].join(' ');
  if (attempt.kind === 'rate-limited') return `it is reachable, but at its rate limit: ${attempt.message}`;
  if (attempt.kind === 'obstacle') throw new Error(attempt.obstacle.message);
  throw new Error(
    `${attempt.kind === 'outage' ? attempt.message : 'It did not answer'}. Check that the server runs, and its address.`,
  );
}
