import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { resolveProviders } from '../../src/config/providers.js';
import { readStream } from '../../src/providers/chat/stream.js';
import { Endpoints } from '../../src/providers/endpoints.js';
import { useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import { error, UNUSABLE } from './faults.js';
import { attempt, scriptedEndpoint } from './support.js';

const lab = useLab();
lab.workerOptions = { config: { providers: { openai: { stream: true } } } };

const event = (data) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
const delta = (fields, more) => event({ choices: [{ index: 0, delta: fields, ...more }] });
const text = (content) => delta({ content });
const STOP = delta({}, { finish_reason: 'stop' });
const usage = { prompt_tokens: 7, completion_tokens: 3 };
const USAGE = event({ choices: [], usage });
const DONE = event('[DONE]');
const COUNTED = { inputTokens: 7, outputTokens: 3 };
const LOST = { kind: 'outage', billable: true };

/** One attempt against a server that streams `events`. `closed` says whether it got to write them all. */
async function streamed(events, settings = {}) {
  let closed;
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
    closed = pipeline(Readable.from(events), response).then(
      () => 'at the end',
      () => 'early',
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const own = { baseUrl: `http://127.0.0.1:${server.address().port}`, stream: true, ...settings };
  const seen = await attempt(await new Endpoints(resolveProviders({ own }, {}), { env: {} }).of('own:m'));
  return { ...seen, closed };
}

test("hosted providers stream by default, and servers of one's own do not", () => {
  const configured = {
    groq: { baseUrl: 'https://groq.example/v1' },
    vllm: { baseUrl: 'http://gpu.example:8000/v1' },
    gemini: { stream: false },
  };
  const streaming = (env) => [...resolveProviders(configured, env).values()].filter(({ stream }) => stream);
  expect(streaming({}).map(({ name }) => name)).toEqual(['openai', 'openrouter', 'anthropic', 'groq']);
  expect(streaming({ OPENAI_BASE_URL: 'https://localhost/v1' })[0].name).toBe('openrouter');
});

slowTest('a whole tournament is streamed, with its usage', async () => {
  const { result, calls } = await lab.run({});
  expect([result.stopReason, result.text.slice(0, 17), result.usage.calls]).toEqual([
    'converged',
    'Simulated draft 2',
    calls.length,
  ]);
  expect(result.usage.inputTokens).toBe(
    calls.reduce((sum, { prompt }) => sum + Math.ceil(Buffer.byteLength(prompt) / 4), 0),
  );
  expect(calls.filter(({ body }) => !(body.stream && body.stream_options.include_usage))).toEqual([]);
});

test.each([{}, { content: 'Ça va 👍', message: { reasoning: 'Hm.' } }, ...UNUSABLE])(
  'a streamed reply has the same result as a whole one: %j',
  async (reply) => {
    const resultOf = async (stream) => {
      const { endpoint } = await scriptedEndpoint(() => reply, { stream });
      return { ...(await attempt(endpoint)).result, ms: 0 };
    };
    expect(await resultOf(true)).toEqual(await resultOf(false));
  },
);

test.each([
  [
    'comments and a first chunk with no choice',
    [': PROCESSING\n\n', event({ choices: [] }), text('OK'), STOP, USAGE, DONE],
  ],
  [
    'usage beside the finish reason',
    [event({ choices: [{ delta: { content: 'OK' }, finish_reason: 'stop' }], usage }), DONE],
  ],
  ['usage in the choice', [text('OK'), delta({}, { finish_reason: 'stop', usage }), DONE]],
  ['usage in x_groq', [text('OK'), STOP, event({ choices: [], x_groq: { usage } }), DONE]],
  ['an empty chunk after the usage', [text('OK'), STOP, USAGE, event({ choices: [], usage: null }), DONE]],
  [
    'a running count',
    [
      event({ choices: [{ delta: { content: 'O' } }], usage: { ...usage, completion_tokens: 1 } }),
      text('K'),
      STOP,
      USAGE,
      DONE,
    ],
  ],
  ['no end mark and no last blank line', [text('OK'), STOP, USAGE.trimEnd()]],
  ['CRLF', [text('OK'), STOP, USAGE, DONE].map((one) => one.replaceAll('\n', '\r\n'))],
])('a stream is read with %s', async (_, events) => {
  expect((await streamed(events)).result).toMatchObject({ answer: 'OK', usage: COUNTED });
});

test('however a stream is split, and wherever it ends, it gives the whole text or none', async () => {
  const bytes = Buffer.from([text('Ça '), text('va 👍'), text(' bien.'), STOP, USAGE, DONE].join(''));
  const finished = bytes.indexOf(STOP) + STOP.trimEnd().length;
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length), fc.integer({ min: 1, max: 40 }), async (length, size) => {
      const sent = bytes.subarray(0, length);
      const pieces = Array.from({ length: Math.ceil(length / size) }, (_, at) =>
        sent.subarray(at * size, (at + 1) * size),
      );
      const end = await readStream(Readable.from(pieces));
      if (end.kind === 'streamed') expect([end.reply.text, length >= finished]).toEqual(['Ça va 👍 bien.', true]);
      else expect([end.kind, end.sent, length < bytes.length]).toEqual(['network-failure', true, true]);
    }),
    { seed: 7, numRuns: 500, examples: [[bytes.length, 1]] },
  );
});

test.each([
  ['ends without a finish reason', [text('Half')]],
  ['has an end mark but no finish reason', [text('Half'), DONE]],
  ['goes on after a finish reason, and then ends', [text('Half'), STOP, text(' and')]],
  ['has a chunk that is no JSON', [text('One'), event('{"choices":[{"del'), text(' three'), STOP, USAGE, DONE]],
  ['has a chunk of the wrong shape', [text('One'), text(2), STOP, USAGE, DONE]],
  ['is empty', []],
])('a stream that %s is lost', async (_, events) => expect(await streamed(events)).toMatchObject(LOST));

test('a stream that stalls is lost at the deadline', async () => {
  async function* stalling() {
    yield text('Half');
    await sleep(5000, undefined, { ref: false });
  }
  const seen = await streamed(stalling(), { callTimeout: '1s' });
  expect(seen).toMatchObject({ ...LOST, message: expect.stringContaining('callTimeout') });
});

test('a cut stream is charged as a lost call, and its text is never the result', async () => {
  const script = ({ index }) => (index === 0 ? { cut: 'midway' } : 'Whole.');
  const [capped, free] = [
    await lab.run({ strategy: 'single', maxCalls: 1 }, script),
    await lab.run({ strategy: 'single' }, script),
  ];
  expect([capped.result.stopReason, capped.calls.length, capped.result.usage.lost.calls]).toEqual(['budget', 1, 1]);
  expect([free.result.text, free.result.usage.calls, free.result.usage.lost.calls]).toEqual(['Whole.', 1, 1]);
});

const failure = (fields) => event({ error: { message: 'No.', ...fields } });

test.each([
  ['a rate limit before any chunk is free', [failure({ code: 429 })], { kind: 'rate-limited' }],
  ['spent credit before any chunk parks', [failure({ code: 402 })], { obstacle: { cause: 'credit' } }],
  ['a rate limit after text is lost', [text('Half'), failure({ code: 429 })], LOST],
  ['an outage while the model reasons is lost', [delta({ role: 'assistant' }), failure({ code: 500 })], LOST],
  ['an event named error is lost', [text('Half'), `event: error\n${event({ type: 'overloaded_error' })}`, STOP], LOST],
  ["vLLM's flat error is lost", [text('Half'), event({ object: 'error', message: 'No.', code: 500 }), STOP], LOST],
  [
    "OpenRouter's error beside a choice is lost",
    [text('Half'), event({ error: { code: 'server_error' }, choices: [{ delta: {}, finish_reason: 'error' }] })],
    LOST,
  ],
  [
    'spent credit after text is charged, and parks',
    [text('Half'), failure({ code: 402 })],
    { kind: 'answered', result: { reply: '', usage: null, obstacle: { action: 'park', cause: 'credit' } } },
  ],
  [
    'an output limit that was reached is a cut-off',
    [
      delta({ role: 'assistant' }),
      failure({ type: 'invalid_request_error', message: 'max_tokens or model output limit was reached.' }),
    ],
    { kind: 'answered', result: { finishReason: 'length', usage: null } },
  ],
  [
    'a filter after text is charged, and declined',
    [text('Half'), failure({ code: 'content_filter' })],
    { kind: 'answered', result: { reply: '', declined: true, obstacle: { cause: 'content' } } },
  ],
])('inside a stream, %s', async (_, events, wanted) => expect(await streamed(events)).toMatchObject(wanted));

test.each([
  [
    'OpenAI',
    error(400, { message: 'Your organization must be verified.', param: 'stream', code: 'unsupported_value' }),
  ],
  ['Azure', error(400, { message: 'Unrecognized request argument supplied: stream_options', param: null })],
  [
    'Mistral',
    {
      status: 422,
      body: { object: 'error', message: { detail: [{ type: 'extra_forbidden', loc: ['body', 'stream_options'] }] } },
    },
  ],
  ['a gateway', error(501, { message: 'Streaming is not implemented.' })],
])("after %s's refusal, whole replies are asked for, with a warning", async (_, refusal) => {
  const { endpoint, calls } = await scriptedEndpoint(({ body }) => (body.stream ? refusal : 'OK'), { stream: true });
  const together = await Promise.all([attempt(endpoint), attempt(endpoint)]);
  const sent = calls.length;
  const { result } = await attempt(endpoint);
  expect([...together.map((one) => one.result.answer), result.answer, calls.length - sent]).toEqual([
    'OK',
    'OK',
    'OK',
    1,
  ]);
  expect([result.warnings.at(-1).code, calls.at(-1).body.stream_options]).toEqual(['unsupported-stream', undefined]);
});

test('a provider whose streams hold no usage is asked for whole replies from then on', async () => {
  const { endpoint } = await scriptedEndpoint(({ body }) => ({ usage: body.stream ? null : usage }), { stream: true });
  expect([(await attempt(endpoint)).result.usage, (await attempt(endpoint)).result.usage]).toEqual([null, COUNTED]);
});

test('a request for a stream may be answered with plain JSON', async () => {
  const body = { choices: [{ finish_reason: 'stop', message: { content: 'OK' } }], usage };
  const { endpoint } = await scriptedEndpoint(() => ({ status: 200, body }), { stream: true });
  expect((await attempt(endpoint)).result).toMatchObject({ answer: 'OK', usage: COUNTED });
});

test.each([
  ['text', text('x'.repeat(1000)), 'over 1 MB'],
  ['thinking', delta({ reasoning: 'x'.repeat(1000) }), 'over 1 MB'],
  ['one line', 'data: '.padEnd(50_000, 'x'), 'over 16 MB'],
  ['comments', `${':'.padEnd(50_000, 'x')}\n\n`, 'over 256 MB'],
])('a stream of endless %s is abandoned, as a result that is charged', async (_, piece, size) => {
  function* endless() {
    for (;;) yield piece;
  }
  const { kind, result, closed } = await streamed(endless());
  expect([kind, result.usage, result.obstacle.message, await closed]).toEqual([
    'answered',
    null,
    expect.stringContaining(size),
    'early',
  ]);
});

test('a stream of more than 16 MB is read if its text is short enough', async () => {
  const padded = event({ obfuscation: 'x'.repeat(1000), choices: [{ delta: { content: 'a' } }] });
  const { result } = await streamed([...Array(170).fill(padded.repeat(100)), STOP, USAGE, DONE]);
  expect(result.answer).toHaveLength(17_000);
});
