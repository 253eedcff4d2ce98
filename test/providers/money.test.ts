import { expect, test } from 'vitest';
import { resolveProviders } from '../../src/config/providers.js';
import { withLimits } from '../../src/providers/middleware.js';
import { RateLimiter } from '../../src/providers/rate-limiter.js';
import { useLab } from '../support/lab.js';
import { error } from './faults.js';
import { attempt, scriptedEndpoint } from './support.js';

const lab = useLab();
const once = { strategy: 'single', maxCalls: 1 };

test('a reply of 200,000 control characters, over 2 MB as JSON, is charged once and fails clearly', async () => {
  const { result, calls } = await lab.run(once, () => '\u0001'.repeat(200_000));
  expect([result.status, calls.length, result.usage.calls, result.usage.outputTokens]).toEqual([
    'failed',
    1,
    1,
    50_000,
  ]);
  expect(result.error).toMatch(/A reply of 24\d\d KB as JSON is past the limit/);
});

test('an exception while parsing a reply is a result, charged what the provider reported', async () => {
  const { endpoint } = await scriptedEndpoint(() => ({ usage: { prompt_tokens: 7, completion_tokens: 3, cost: 0.5 } }));
  expect((await attempt(endpoint, { form: { name: 'feedback', criteria: null } })).result).toMatchObject({
    cost: 0.5,
    obstacle: { action: 'fail', message: expect.stringContaining('could not be read') },
  });
});

test('an exception inside a model is a result of unknown usage, which a budget charges its reserve', async () => {
  const provider = resolveProviders({ own: { baseUrl: 'http://127.0.0.1' } }, {}).get('own');
  const throwing = { call: () => Promise.reject(new RangeError('Too deep.')) };
  expect(await attempt({ provider, model: withLimits(throwing, provider, new RateLimiter(provider)) })).toMatchObject({
    kind: 'answered',
    result: { usage: null, obstacle: { action: 'fail', message: expect.stringContaining('Too deep.') } },
  });
});

test('absurd usage is unknown usage, and the call is made once', async () => {
  const { result, calls } = await lab.run(once, () => ({ usage: { prompt_tokens: 1e300, completion_tokens: 1e300 } }));
  expect([result.status, calls.length, result.usage.inputTokens]).toEqual(['completed', 1, null]);
});

const wrote = (failure) => ({ status: 200, body: { choices: [{ message: { content: 'Half' }, error: failure }] } });

test.each([
  ['a refused field, after some text', wrote({ code: 400, message: 'temperature is not supported.' })],
  ['spent credit, after some text', wrote({ code: 402, message: 'Insufficient credits.' })],
  ['a reply that fails its schema', error(400, { message: 'It breaks json_schema.', code: 'json_validate_failed' })],
])('%s is charged, and not sent again within the attempt', async (_, answer) => {
  const { endpoint, calls } = await scriptedEndpoint(() => answer);
  const form = { name: 'ballot', labels: ['X', 'Y'] };
  const { kind, result } = await attempt(endpoint, { form, constrained: true });
  expect([kind, result.answer, calls.length]).toEqual(['answered', undefined, 1]);
});

test('a server that lowers its reply cap at every request is not asked without end', async () => {
  const { endpoint, calls } = await scriptedEndpoint(({ body }) =>
    error(400, { message: `max_tokens must be at most ${body.max_tokens - 1}` }),
  );
  expect([(await attempt(endpoint, { maxTokens: 4096 })).obstacle.cause, calls.length]).toEqual(['setup', 11]);
});

test('the reasoning effort is sent as given, and only a level that is refused is left out, with a warning', async () => {
  const { endpoint, calls } = await scriptedEndpoint(({ body }) =>
    body.reasoning_effort === 'max'
      ? error(400, { message: 'Use low or high.', param: 'reasoning_effort' })
      : undefined,
  );
  const warned = [];
  for (const reasoningEffort of [undefined, 'max', 'max', 'Brand-new']) {
    const { result } = await attempt(endpoint, { reasoningEffort });
    warned.push(result.warnings.some(({ code }) => code === 'unsupported-reasoning-effort'));
  }
  expect(calls.map(({ body }) => body.reasoning_effort)).toEqual([undefined, 'max', undefined, undefined, 'Brand-new']);
  expect(warned).toEqual([false, true, true, false]);
});

test('a filtered or refused reply is marked as declined, and flagged input has the cause "content"', async () => {
  const replies = [
    { finishReason: 'content_filter' },
    { content: 'Half', finishReason: 'refusal' },
    { content: null, message: { refusal: 'No.' } },
    { finishReason: 'length' },
    error(400, { message: 'Filtered.', code: 'content_filter' }),
    error(400, { message: 'Too much.', code: 'context_length_exceeded' }),
  ];
  const { endpoint } = await scriptedEndpoint(({ index }) => replies[index]);
  const marks = [];
  for (const _ of replies) {
    const { result, obstacle } = await attempt(endpoint);
    marks.push(result?.declined ?? obstacle?.cause);
  }
  expect(marks).toEqual([true, true, true, undefined, 'content', undefined]);
});
