import { LOCAL_PROVIDER, locateModel } from '../config/providers.js';
import type { CallResult } from '../core/job/calls.js';
import type { Environment } from '../files/folders.js';
import { findProgram } from '../local/programs.js';
import { attemptCall } from './attempt.js';
import type { Endpoints } from './endpoints.js';

const PROBE_TIMEOUT_MS = 60_000;

export interface Probe {
  /** `warn` if the model was reached, but gave no reply. */
  status: 'ok' | 'warn';
  message: string;
}

/** Makes a real call of a few tokens, and describes how it went. Throws if the model cannot be used. */
export async function probeModel(model: string, endpoints: Endpoints, env: Environment): Promise<Probe> {
  if (locateModel(model, endpoints.providers).provider.name === LOCAL_PROVIDER) {
    const program = await findProgram('ollama', { env, fetch: false }).catch(() => undefined);
    return {
      status: 'ok',
      message: program ? `it is served by ${program}` : 'it is fetched, with Ollama, on first use',
    };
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
  if (attempt.kind === 'answered') return describeAnswer(attempt.result);
  if (attempt.kind === 'rate-limited') {
    const message = `It is reachable, but at its rate limit: ${attempt.message}. If that lasts, check the account's credit and quota.`;
    return { status: 'warn', message };
  }
  if (attempt.kind === 'obstacle') throw new Error(attempt.obstacle.message);
  throw new Error(
    `${attempt.kind === 'outage' ? attempt.message : 'It did not answer'}. Check that the server runs, and its address.`,
  );
}

function describeAnswer({ ms, obstacle, finishReason, warnings = [] }: CallResult): Probe {
  if (obstacle) throw new Error(obstacle.message);
  // A reasoning model can use up so low a cap, and the error that says so holds no usage.
  const shown = warnings.filter(({ code }) => code !== 'usage-unknown' || finishReason !== 'length');
  return { status: 'ok', message: [`it answered in ${ms} ms.`, ...shown.map(({ message }) => message)].join(' ') };
}
