import { expect, test } from 'vitest';
import { latch, useLab } from '../support/lab.js';
import { BACK_OFF, EMPTY_SUCCESS, PARK, TOO_LARGE, UNUSABLE } from './faults.js';

const lab = useLab();
lab.workerOptions = { config: { providers: { openai: { parkAfter: '4s', callTimeout: '3s' } } } };
const single = { strategy: 'single' };
const first =
  (reply) =>
  ({ index }) =>
    index === 0 ? reply : undefined;
const refuses = (message, param) => ({ status: 400, body: { error: { message, param } } });

test('every passing fault is waited out, and only a call that may be billed is charged', async () => {
  // Whether these are charged depends on how soon they come.
  const isTimed = (name) => /408|502|page with 200/.test(name);
  const billable = [
    ...EMPTY_SUCCESS.map(([, answer]) => answer),
    { status: 504 },
    { cut: 'before' },
    { cut: 'midway' },
  ];
  const free = BACK_OFF.flatMap(([name, answer]) => (isTimed(name) || billable.includes(answer) ? [] : answer));
  const faults = [...free, ...billable];
  const runs = await Promise.all(faults.map((fault) => lab.run(single, first(fault))));
  expect(
    runs.map(({ result, calls }) => [result.status, result.usage.calls, calls.length, result.usage.lost?.calls]),
  ).toEqual(faults.map((fault) => ['completed', 1, 2, billable.includes(fault) ? 1 : undefined]));
});

test('a rate limit is waited out for as long as it asks', async () => {
  const arrivals = [];
  const { result } = await lab.run(single, () =>
    arrivals.push(performance.now()) < 3 ? { status: 429, headers: { 'retry-after': '2.5' } } : undefined,
  );
  expect(result.status).toBe('completed');
  expect(arrivals[2] - arrivals[0]).toBeGreaterThanOrEqual(5000);
});

test('an outage that does not clear parks, as does a server that never answers', async () => {
  const never = latch();
  const runs = await Promise.all(
    [() => ({ status: 503 }), () => never.opened].map((script) => lab.run(single, script)),
  );
  expect(runs.map(({ result }) => result.parked.cause)).toEqual(['outage', 'outage']);
  expect(runs[1].result.parked.message).toContain('callTimeout');
});

test('what a person can fix parks at the first answer, and resume goes on from that call', async () => {
  await Promise.all(
    PARK.map(async ([cause, answer]) => {
      const { result, calls, handle } = await lab.run({ strategy: 'improve', maxPasses: 1 }, ({ index }) =>
        index === 1 ? answer : undefined,
      );
      expect([result.status, result.parked.cause, calls.length]).toEqual(['parked', cause, 2]);
      await handle.resume();
      expect([(await handle.result()).usage.calls, calls.length]).toEqual([2, 3]);
    }),
  );
});

test('a prompt that cannot fit fails once, names the sizes and keeps the draft', async () => {
  for (const { result, calls } of await Promise.all(
    TOO_LARGE.map((answer) => lab.run({ draft: 'Mine.' }, () => answer)),
  )) {
    expect([result.status, result.text, calls.length]).toEqual(['failed', 'Mine.', 1]);
    expect(result.error).toMatch(/critic cannot fit .* 1 KB, about \d+ tokens, with a reply cap of 4096/);
  }
});

test('a failed run can be resumed with a model that has more room', async () => {
  const { handle, model } = await lab.run({ maxPasses: 1, synthesizerModel: 'small' }, (call) =>
    call.model === 'small' ? TOO_LARGE[0] : undefined,
  );
  await handle.resume({ model });
  expect(await handle.result()).toMatchObject({ status: 'completed', usage: { calls: 7 } });
});

test('a reply that is no answer is asked for again, and is counted', async () => {
  const runs = await Promise.all(UNUSABLE.map((reply) => lab.run(single, first(reply))));
  expect(runs.map(({ result }) => [result.text.slice(0, 17), result.usage.calls])).toEqual(
    UNUSABLE.map(() => ['Simulated draft 0', 2]),
  );
  expect((await lab.run(single, first({ finishReason: 'eos' }))).calls).toHaveLength(1);
});

test('thinking is kept for the audit, and out of the document', async () => {
  for (const reply of [{ content: '<think>Hm.</think>Text.' }, { content: 'Text.', message: { reasoning: 'Hm.' } }]) {
    const { result, handle } = await lab.run(single, () => reply);
    expect([result.text, (await handle.record()).calls[0].result.thinking]).toEqual(['Text.', 'Hm.']);
  }
});

test('a field that a model refuses is dropped or renamed once, with one warning', async () => {
  const { result, calls } = await lab.run({ strategy: 'improve', maxPasses: 2 }, ({ body }) => {
    if ('max_tokens' in body)
      return refuses("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    if ('temperature' in body) return refuses('Only the default value is supported.', 'temperature');
    if (body.max_completion_tokens > 2048)
      return refuses('max_completion_tokens is too large: 4096. This model supports at most 2,048.');
  });
  expect([result.usage.calls, calls.length]).toEqual([3, 6]);
  expect(Object.keys(calls[5].body)).toEqual(['model', 'messages', 'max_completion_tokens']);
  expect(result.warnings.map(({ code }) => code)).toEqual([
    'simulated',
    'unsupported-max-tokens',
    'unsupported-temperature',
    'unsupported-reply-cap',
  ]);
});

test('a refused response_format is dropped, and the ballot is still read', async () => {
  const { result } = await lab.run({ judges: 1, maxPasses: 1 }, ({ role, index, body }) => {
    if (body.response_format) return refuses('response_format of type json_schema is not supported.');
    return role === 'judge' && index < 6 ? 'Hm.' : undefined;
  });
  expect([result.status, result.warnings.at(-1).code]).toEqual(['completed', 'unsupported-response-format']);
});

test('a model that takes no reply cap cannot run under a token budget', async () => {
  const { result } = await lab.run({ ...single, maxTotalTokens: 50_000 }, ({ body }) => {
    const cap = Object.keys(body).find((key) => key.startsWith('max_'));
    return cap && refuses(`${cap} is not supported.`);
  });
  expect([result.parked.message, result.usage.calls]).toEqual([expect.stringContaining('budget cannot be held'), 0]);
});

test('a prompt that the server cut does not count, and 0 tokens means unknown', async () => {
  const long = { strategy: 'improve', maxPasses: 1, draft: 'many short words here '.repeat(2000) };
  const counted = (tokens) => () => ({ usage: { prompt_tokens: tokens, completion_tokens: 9 } });
  const { result } = await lab.run(long, counted(4096));
  expect([result.parked.message, result.passes]).toEqual([expect.stringContaining('OLLAMA_CONTEXT_LENGTH'), []]);
  expect((await lab.run(long, counted(8100))).result.status).toBe('completed');
  const unknown = (await lab.run(long, counted(0))).result;
  expect([unknown.status, unknown.usage.inputTokens, unknown.warnings[1].code]).toEqual([
    'completed',
    null,
    'usage-unknown',
  ]);
});

test.each([3_000_000, 17_000_000])('a reply of %i bytes fails that call once, clearly', async (bytes) => {
  const { result, calls } = await lab.run(single, () => 'x'.repeat(bytes));
  expect([result.status, result.error, calls.length]).toEqual([
    'failed',
    expect.stringContaining('past the limit of 300 KB'),
    1,
  ]);
});
