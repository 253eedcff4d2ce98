import { attemptCall } from '../../src/providers/attempt.js';
import { redactor } from '../../src/providers/redact.js';

const REQUEST = {
  number: 1,
  sequence: 0,
  pass: 0,
  role: 'author',
  step: 'draft',
  attempt: 1,
  model: 'own:m',
  prompt: 'Say OK.',
  form: { name: 'text' },
  temperature: 0.8,
  maxTokens: 16,
  constrained: false,
  capped: false,
};

/** One attempt at a call, as the activity makes it. */
export function attempt(endpoint, request = {}) {
  const abort = new AbortController().signal;
  const options = { redact: redactor(endpoint.provider.secrets), abort, stopWaiting: abort, defaultWaitMs: 1000 };
  return attemptCall({ ...REQUEST, ...request }, endpoint, options);
}
