// What real endpoints do, reproduced on loopback. Each group is one behaviour, named after its provider.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { lookUpPrices } from '../../src/config/prices.js';
import { resolveProviders } from '../../src/config/providers.js';
import { mayBeBilled } from '../../src/providers/billing.js';
import { Endpoints } from '../../src/providers/endpoints.js';
import { probeModel } from '../../src/providers/probe.js';
import { TASK, useLab } from '../support/lab.js';
import { error, gemini } from './faults.js';
import { attempt, scriptedEndpoint } from './support.js';

const lab = useLab();
const price = { input: 10, output: 10 };
lab.workerOptions = {
  config: {
    providers: { openai: { parkAfter: '2s' } },
    prices: { byok: price, 'grok-4': price, caching: { input: 100, output: 0, cacheWrite: 125 } },
  },
};
const single = { strategy: 'single' };
const endless = { strategy: 'improve', maxPasses: 30, maxTokens: 1000 };
const first =
  (reply) =>
  ({ index }) =>
    index === 0 ? reply : undefined;
const tokens = (more) => ({ usage: { prompt_tokens: 100, completion_tokens: 10, ...more } });
const warning = (result, wanted) => result.warnings.find(({ code }) => code === wanted)?.message;
const answered = async (reply, request, settings) =>
  attempt((await scriptedEndpoint(() => reply, settings)).endpoint, request);

/** Runs under a model name that has a price. The shared lab gives such a name to its newest script. */
const runAs = (model, request, script) => lab.run({ ...request, model }, script);

describe("OpenRouter with the user's own key", () => {
  const byok = { cost: 0, is_byok: true, cost_details: { upstream_inference_cost: 0.02 } };

  test("the upstream's charge counts against the cap", async () => {
    const { result, calls } = await runAs('byok', { ...endless, maxTokens: 2000, maxCost: 0.1 }, () => tokens(byok));
    expect([result.stopReason, calls.length]).toEqual(['budget', 4]);
    expect(result.usage.cost).toBeCloseTo(0.08, 9);
  });

  test.each([
    ['is added to the fee', { ...byok, cost: 0.001 }, 0.021],
    ['is not added without is_byok', { ...byok, cost: 0.025, is_byok: false }, 0.025],
    ['falls back to the price where it is missing', { cost: 0, is_byok: true }, 0.0011],
  ])('that charge %s', async (_, usage, cost) => {
    expect((await answered(tokens(usage), { price })).result.cost).toBeCloseTo(cost, 9);
  });
});

describe('cache_write_tokens', () => {
  const written = tokens({ prompt_tokens_details: { cached_tokens: 20, cache_write_tokens: 60 } });

  test('are priced, from the config or the price list', async () => {
    const { result } = await answered(written, { price: { ...price, cachedInput: 1, cacheWrite: 12.5 } });
    expect(result.cost).toBeCloseTo((20 * 10 + 20 * 1 + 60 * 12.5 + 10 * 10) / 1e6, 12);
    const { 'gpt-5.6': listed } = await lookUpPrices(['gpt-5.6'], {}, resolveProviders({}, {}));
    expect(listed.cacheWrite).toBeCloseTo(listed.input * 1.25);
  });

  test('are reserved for', async () => {
    const task = 'x'.repeat(10_000);
    const script = ({ prompt }) =>
      tokens({ prompt_tokens: prompt.length, prompt_tokens_details: { cache_write_tokens: prompt.length } });
    const short = await runAs('caching', { ...single, task, maxCost: 1.2 }, script);
    const enough = await runAs('caching', { ...single, task, maxCost: 1.5 }, script);
    expect([short.result.stopReason, short.calls.length]).toEqual(['budget', 0]);
    expect(enough.result.usage.cost).toBeCloseTo((enough.calls[0].prompt.length * 125) / 1e6, 9);
  });

  test('get a warning if they have no price', async () => {
    expect(warning((await answered(written, { price })).result, 'cache-write-unpriced')).toContain('cacheWrite');
  });
});

describe("xAI's reply cap leaves out reasoning tokens", () => {
  const reasoned = { completion_tokens_details: { reasoning_tokens: 5000 } };

  test.each([
    ['in the total', { ...reasoned, total_tokens: 5110 }, 0.0511],
    ['outside the total', { ...reasoned, total_tokens: 110 }, 0.0511],
    ['with a stated cost', { ...reasoned, cost_in_usd_ticks: 7e8 }, 0.07],
  ])('they are charged: %s', async (_, usage, cost) => {
    const { result } = await answered(tokens(usage), { price });
    expect([result.usage.outputTokens, result.cost]).toEqual([5010, expect.closeTo(cost, 9)]);
  });

  test('a run with a cap is warned before it starts, and told the limit', async () => {
    const capped = await runAs('grok-4', { ...single, maxCost: 1e-6 });
    expect(capped.calls).toEqual([]);
    expect(warning(capped.result, 'cap-unsure')).toMatch(/grok-4 may reason past its reply cap.*calls then in flight/);
    const others = [await runAs('grok-4', { ...single, maxCalls: 1 }), await runAs('byok', { ...single, maxCost: 1 })];
    expect(others.map(({ result }) => warning(result, 'cap-unsure'))).toEqual([undefined, undefined]);
  });
});

describe('prices that are not one rate for tokens', () => {
  const listed = async (name, model) => {
    const providers = resolveProviders({ [name]: { baseUrl: 'http://127.0.0.1/v1' } }, {});
    return (await lookUpPrices([`${name}:${model}`], {}, providers))[`${name}:${model}`];
  };

  test("DeepSeek's price by the hour is frozen at its dearest, whenever the job starts", async () => {
    const { calcPrice } = await import('@pydantic/genai-prices');
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const [real, frozen] = [[], []];
    for (let hour = 0; hour < 24; hour++) {
      vi.setSystemTime(Date.UTC(2026, 11, 1, hour));
      real.push(calcPrice({ output_tokens: 1e6 }, 'deepseek-chat', { providerId: 'deepseek' }).total_price);
      frozen.push((await listed('deepseek', 'deepseek-chat')).output);
    }
    expect(Math.min(...real)).toBeLessThan(Math.max(...real));
    expect(frozen).toEqual(real.map(() => expect.closeTo(Math.max(...real), 9)));
  });

  test("Perplexity's fee for each request is charged and reserved for, so the cap holds", async () => {
    const { request: fee } = await listed('perplexity', 'sonar');
    const { baseUrl, calls } = await lab.model(() => tokens());
    const client = lab.client({}, { config: { providers: { perplexity: { baseUrl } } } });
    const handle = await client.start({ ...endless, task: TASK, model: 'perplexity:sonar', maxCost: fee * 3.9 });
    const { stopReason, usage } = await handle.result();
    expect([stopReason, calls.length, usage.cost]).toEqual(['budget', 3, expect.closeTo(3 * (fee + 110e-6), 9)]);
  });

  test("Perplexity's own statement of the cost is used", async () => {
    expect((await answered(tokens({ cost: { request_cost: 0.005, total_cost: 0.006 } }))).result.cost).toBe(0.006);
  });
});

describe('504, 524, or a 408 after more than a second', () => {
  test.each([
    ['504', () => ({ status: 504 })],
    ['524', () => ({ status: 524, headers: { 'content-type': 'text/html' }, body: '<html></html>' })],
    ['504 inside a 200', () => error(200, { code: 504, message: 'Upstream timed out.' })],
    ['408 after more than a second', () => sleep(1100, { status: 408 })],
    ['502 after more than a second', () => sleep(1100, { status: 502 })],
    ['an empty 200', () => ({ status: 200 })],
  ])('%s is booked as lost, so one request goes under --max-calls 1', async (_, script) => {
    const { result, calls } = await lab.run({ ...single, maxCalls: 1 }, script);
    expect([result.stopReason, calls.length, result.usage.lost.calls]).toEqual(['budget', 1, 1]);
  });

  test('a 408 or 502 that comes at once is free, and so is any 429, 500 or 503', () => {
    const billed = (ms) => [408, 429, 500, 502, 503, 504].filter((status) => mayBeBilled({ status }, ms));
    expect([billed(1000), billed(1001)]).toEqual([[504], [408, 502, 504]]);
  });
});

describe('a 400 that says the output limit was reached', () => {
  const cutOff = error(400, {
    message:
      'Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens.',
    type: 'invalid_request_error',
    param: null,
  });

  test('is a billed cut-off: it is counted, and asked again with twice the cap', async () => {
    const { result, calls } = await lab.run({ ...single, maxTokens: 500, maxTotalTokens: 50_000 }, first(cutOff));
    expect([result.status, result.usage.calls]).toEqual(['completed', 2]);
    expect(calls.map(({ body }) => body.max_tokens)).toEqual([500, 1000]);
  });

  test('leaves doctor saying that the model works, after one request', async () => {
    const { endpoints, calls } = await scriptedEndpoint(() => cutOff);
    const probe = await probeModel('own:m', endpoints, {});
    expect([probe, calls.length]).toEqual([
      { status: 'ok', message: expect.stringMatching(/^it answered in \d+ ms\.$/) },
      1,
    ]);
  });
});

describe("Gemini's filtered 200 with no message", () => {
  const choices = [{ index: 0, finish_reason: 'content_filter: PROHIBITED_CONTENT' }];

  test.each([
    ['with usage', { choices, ...tokens({ completion_tokens: 0 }) }],
    ['without usage', { choices }],
  ])('is a filtered reply, and counted: %s', async (_, body) => {
    const { result, calls, handle } = await lab.run({ ...single, maxCalls: 2 }, () => ({ status: 200, body }));
    expect([result.stopReason, result.usage.calls, calls.length]).toEqual(['budget', 2, 2]);
    expect((await handle.record()).calls[0].result).toMatchObject({ finishReason: 'content_filter', declined: true });
  });
});

describe('a finish reason that is not known as a normal end', () => {
  const forms = [
    [{ name: 'document' }, 'The office closes.', '<document>The office closes.</document>\n<changes>None.</changes>'],
    [{ name: 'ballot', labels: ['X', 'Y'] }, 'RANKING: X, Y\nBut on reflection', 'Hm.\nRANKING: Y, X'],
    [{ name: 'program', language: 'python' }, 'print(1)', '```python\nprint(1)\n```'],
    [{ name: 'step', languages: ['python'] }, 'So.\nFINAL: 12', 'So.\n```python\nprint(123)\n```'],
    [{ name: 'claims' }, '{"unsupported": []} Or rather', '{"unsupported": []}'],
  ];
  const counts = async (content, finishReason, form) =>
    (await answered({ content, finishReason }, { form })).result.answer !== undefined;

  test.each(['RECITATION', 'PROHIBITED_CONTENT', 'refusal', 'insufficient_system_resource', 'constructor'])(
    '%s counts only if the reply is visibly whole',
    async (reason) => {
      for (const [form, half, whole] of forms) {
        const seen = [counts(half, 'stop', form), counts(half, reason, form), counts(whole, reason, form)];
        expect([form.name, ...(await Promise.all(seen))]).toEqual([form.name, true, false, true]);
      }
    },
  );

  test('prose counts if it ends a sentence, unless a filter or a limit stopped it', async () => {
    const text = { name: 'text' };
    const seen = [
      counts('Too long.', 'new', text),
      counts('Too lo', 'new', text),
      counts('Too long.', 'RECITATION', text),
      counts('Too long.', 'model_context_window_exceeded', text),
      counts('Too long.', 'insufficient_system_resource', text),
    ];
    expect(await Promise.all(seen)).toEqual([true, false, false, false, false]);
  });
});

describe("OpenRouter's errors", () => {
  const flagged = error(403, {
    code: 403,
    message: 'This model requires moderation.',
    metadata: { reasons: ['harassment'], flagged_input: 'rude', provider_name: 'OpenAI' },
  });
  const nested = (status, raw) =>
    error(status, { code: status, message: 'Provider returned error', metadata: { raw, provider_name: 'X' } });

  test('a 403 for flagged input fails that row alone', async () => {
    const { env } = await lab.model(({ prompt }) => (prompt.includes('rude') ? flagged : undefined));
    const input = lab.write('flagged.csv', 'task\nWrite a note.\nWrite a rude note.\nWrite a sign.\n');
    const batch = await lab.client(env).startBatch({ ...single, input });
    await batch.result();
    const runs = [...(await batch.record()).runs];
    expect(runs.map(({ status }) => status)).toEqual(['completed', 'failed', 'completed']);
    expect(runs[1].error).toContain('refused for its content');
  });

  test.each([
    [400, '{"error":{"message":"prompt is too long: 9 tokens > 8"}}', { obstacle: { message: /cannot fit/ } }],
    [502, '{"error":{"message":"No.","code":"context_length_exceeded"}}', { obstacle: { message: /cannot fit/ } }],
    [403, { error: { message: 'No.', code: 'content_policy_violation' } }, { obstacle: { cause: 'content' } }],
    [429, '{"error":{"message":"No.","type":"insufficient_quota"}}', { obstacle: { cause: 'credit' } }],
    [400, '[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED"}}]', { kind: 'rate-limited' }],
    [429, 'The model is temporarily rate-limited upstream.', { kind: 'rate-limited' }],
  ])("the upstream's error in a %i decides: %j", async (status, raw, { kind = 'obstacle', obstacle }) => {
    const seen = await answered(nested(status, raw));
    expect([seen.kind, seen.obstacle?.cause]).toEqual([kind, obstacle?.cause]);
    if (obstacle?.message) expect(seen.obstacle.message).toMatch(obstacle.message);
  });

  test('a field that the upstream refuses is dropped', async () => {
    const refusal = nested(400, '{"error":{"message":"Only the default is supported.","param":"temperature"}}');
    const { endpoint } = await scriptedEndpoint(({ body }) => ('temperature' in body ? refusal : undefined));
    expect(warning((await attempt(endpoint)).result, 'unsupported-temperature')).toBeDefined();
  });
});

describe('a 429 for spent credit', () => {
  test.each([
    ['Anthropic', error(429, { type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } })],
    ['Gemini', gemini(429, 'RESOURCE_EXHAUSTED', 'Your prepayment credits are depleted. Please go to AI Studio.')],
    ['OpenAI', error(429, { message: 'No.', type: 'invalid_request_error', code: 'credit_balance_exhausted' })],
  ])('from %s parks at once, and doctor says so', async (_, answer) => {
    const { result, calls } = await lab.run(single, () => answer);
    expect([result.parked.cause, calls.length]).toEqual(['credit', 1]);
    const { endpoints } = await scriptedEndpoint(() => answer);
    await expect(probeModel('own:m', endpoints, {})).rejects.toThrow('The credit is spent');
  });

  const limited = error(429, { message: 'Slow down.' }, { 'retry-after': '0.3' });

  test('in unknown words parks once it has let nothing through for long, and doctor warns', async () => {
    let isSpent = true;
    const { result, handle } = await lab.run(single, () => (isSpent ? limited : undefined));
    expect(result.parked).toEqual({ cause: 'credit', message: expect.stringMatching(/no call .* through.*Slow down/) });
    isSpent = false;
    await handle.resume();
    expect(await handle.result()).toMatchObject({ status: 'completed', usage: { calls: 1 } });
    const { endpoints } = await scriptedEndpoint(() => limited);
    expect((await probeModel('own:m', endpoints, {})).status).toBe('warn');
  });

  test('is not a rate limit that lets some calls through, which never parks', async () => {
    const script = ({ index }) => (index % 3 === 2 || index > 8 ? undefined : limited);
    const { endpoint } = await scriptedEndpoint(script, { parkAfter: '0.1s' });
    const kinds = [];
    for (let call = 0; call < 9; call++) kinds.push((await attempt(endpoint)).kind);
    expect(kinds).toEqual(Array(3).fill(['rate-limited', 'rate-limited', 'answered']).flat());
  });
});

describe('newer Ollama cuts a prompt to half its window', () => {
  const isCaught = async (prompt, counted, settings) =>
    (await answered(tokens({ prompt_tokens: counted }), { prompt }, settings)).result.obstacle?.cause === 'context';

  test.each([
    [2050, '12345,'.repeat(750)],
    [4098, '12345,'.repeat(1500)],
    [2051, 'aB3/x'.repeat(1500)],
    [3002, 'extraordinarily '.repeat(2000)],
  ])('%i tokens of dense text are caught', async (counted, prompt) => {
    expect([await isCaught(prompt, counted), await isCaught(prompt, counted, { constrained: true })]).toEqual([
      true,
      true,
    ]);
    expect(await isCaught(prompt, counted + 10)).toBe(false);
  });

  test('prose that really has 2,050 tokens is not', async () => {
    expect(await isCaught('The office closes on Friday. '.repeat(341), 2050, { constrained: true })).toBe(false);
  });
});

describe("Azure's base URL with ?api-version=", () => {
  test.each(['', '/', '/chat/completions'])('keeps its query after the path, if it ends in "%s"', async (end) => {
    const requests = [];
    const server = createServer(({ url, headers }, response) => {
      requests.push([url, headers['api-key'], headers.authorization]);
      response.end(JSON.stringify({ choices: [{ finish_reason: 'stop', message: { content: 'OK' } }] }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const baseUrl = `http://127.0.0.1:${server.address().port}/openai/deployments/mine${end}?api-version=2024-10-21`;
    const providers = resolveProviders({ azure: { baseUrl, headersEnv: { 'api-key': 'KEY' } } }, { KEY: 'secret' });
    const { result } = await attempt(await new Endpoints(providers, { env: {} }).of('azure:gpt-4o'));
    expect([result.answer, requests]).toEqual([
      'OK',
      [['/openai/deployments/mine/chat/completions?api-version=2024-10-21', 'secret', undefined]],
    ]);
  });
});
