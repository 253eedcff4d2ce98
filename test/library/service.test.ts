import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Autoreason as Built } from '../../dist/client/index.js';
import { typedResult } from '../../src/core/job/typed-result.js';
import { withoutFlags } from '../../src/core/wording.js';
import { error } from '../providers/faults.js';
import { latch, TASK, until, useLab } from '../support/lab.js';

const lab = useLab();
const SINGLE = { task: TASK, strategy: 'single' };

test("a client's jobs share its provider limits, and another process takes over one of them alone", async () => {
  let [now, most] = [0, 0];
  const held = latch();
  const model = await lab.model(async ({ prompt }) => {
    most = Math.max(most, ++now);
    await (prompt.includes('Held') ? held.opened : sleep(100));
    now--;
  });
  const client = lab.client(model.env, { limits: { maxConcurrent: 1 } });
  const results = await Promise.all(Array.from({ length: 5 }, () => client.run(SINGLE)));
  expect([most, results.map(({ succeeded }) => succeeded)]).toEqual([1, Array(5).fill(true)]);

  const request = { task: `Held. ${TASK}`, strategy: 'improve', maxPasses: 1 };
  await Promise.all(['one', 'two'].map((id) => client.start(request, { id })));
  await until(() => now === 1);
  const closing = client.close();
  held.open();
  await closing;
  const other = lab.client(model.env);
  const one = await other.get('one');
  await one.resume();
  expect(await one.result()).toMatchObject({ succeeded: true, usage: { calls: 2 } });
  expect((await (await other.get('two')).header()).status).toBe('interrupted');
});

test('an abort ends the wait of result and leaves the job; that of run stops a job that has no id', async () => {
  const held = latch();
  const model = await lab.model(() => held.opened);
  const client = lab.client(model.env);
  await expect(client.start(SINGLE, { id: 'never', signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });
  await expect(client.get('never')).rejects.toMatchObject({ code: 'not-found' });

  const aborting = new AbortController();
  const running = client.run({ ...SINGLE, tag: 'fate=dropped' }, { signal: aborting.signal });
  await until(() => model.calls.length === 1);
  aborting.abort(new Error('The caller has left.'));
  await expect(running).rejects.toThrow('The caller has left.');
  expect(await client.list({ tag: 'fate=dropped' })).toMatchObject([{ stopReason: 'stopped' }]);

  await expect(client.run(SINGLE, { id: 'named', signal: AbortSignal.timeout(1000) })).rejects.toThrow();
  const run = await client.start(SINGLE, { id: 'named' });
  await expect(run.result({ signal: AbortSignal.timeout(300) })).rejects.toMatchObject({ name: 'TimeoutError' });
  const statuses = [];
  for await (const { header } of run) {
    statuses.push(header.status);
    held.open();
  }
  expect([...new Set(statuses)]).toEqual(['running', 'completed']);
});

test('an abort leaves a batch that the call only joined, and stops one that it started again', async () => {
  const held = latch();
  const model = await lab.model(() => held.opened);
  const client = lab.client(model.env);
  const request = { input: [{ task: TASK }], strategies: ['single', 'improve'], maxPasses: 1, evaluators: 1 };
  const batch = await client.startComparison(request);
  const aborting = new AbortController();
  const joining = client.compare(request, { signal: aborting.signal });
  await until(() => client.session.foreground.watchers === 1);
  aborting.abort();
  await expect(joining).rejects.toMatchObject({ name: 'AbortError' });
  expect((await batch.header()).status).toBe('running');

  await batch.stop();
  const calls = model.calls.length;
  const again = new AbortController();
  const restarting = client.compare(request, { signal: again.signal });
  await until(() => model.calls.length > calls);
  again.abort();
  await expect(restarting).rejects.toMatchObject({ name: 'AbortError' });
  expect((await batch.header()).stopReason).toBe('stopped');
  held.open();
});

test('a caller waits through a park for the real end', async () => {
  const model = await lab.model(({ model: name }, usual) =>
    name === 'good' ? usual : error(401, { message: 'Bad key.' }),
  );
  const seen = new Set();
  const onUpdate = ({ header }) => seen.add(header.status);
  const ending = lab.client(model.env).run(SINGLE, { id: 'patient', throughParks: true, onUpdate });
  await until(() => seen.has('parked'));
  await (await lab.client(model.env).get('patient')).resume({ model: 'good' });
  expect(await ending).toMatchObject({ status: 'completed', succeeded: true });
});

test('a job that is resumed from its last update keeps a worker', async () => {
  const model = await lab.model(({ model: name }, usual) =>
    name === 'good' ? usual : error(401, { message: 'Bad key.' }),
  );
  const run = await lab.client(model.env).start(SINGLE);
  for await (const { header } of run) if (header.status === 'parked') await run.resume({ model: 'good' });
  expect(await run.result()).toMatchObject({ succeeded: true });
});

test('a zod schema is shown to the model, checked, and gives the parsed value', async () => {
  const model = await lab.model(({ draft }) =>
    draft ? '```json\n{"name": "Ada", "born": "1815"}\n```' : '{"name": 7}',
  );
  const client = lab.client(model.env);
  const schema = z.object({ name: z.string(), born: z.string().transform(Number) });
  const request = { task: TASK, strategy: 'improve', maxPasses: 1 };
  const [parsed, refined, unmet] = await Promise.all([
    client.run({ ...request, schema }),
    client.run({ ...request, schema: schema.refine(({ born }) => born > 1900, 'Too early.') }),
    client.run({ ...SINGLE, schema }),
  ]);
  expect(parsed).toMatchObject({ succeeded: true, value: { name: 'Ada', born: 1815 } });
  expect(model.calls[0].prompt).toContain('"required":["name","born"]');
  expect(refined).toMatchObject({
    succeeded: false,
    failedChecks: [{ message: expect.stringContaining('Too early.') }],
  });
  expect([unmet.succeeded, unmet.value]).toEqual([false, undefined]);
});

test.each([
  [
    { maxPasses: -1, checks: { maxWords: 'few' }, colour: 1 },
    'invalid-input',
    ['maxPasses', 'checks.maxWords', 'colour'],
  ],
  [{ model: undefined }, 'missing-model', ['model']],
  [{ maxCost: 1 }, 'unknown-price', ['maxCost']],
  [{}, 'missing-key', []],
  [{ bySection: true }, 'invalid-input', ['draft']],
  [{ bySection: true, draft: 'A text.', approval: true }, 'invalid-input', ['approval']],
  [{ tag: ['team=ops', 'team=docs'] }, 'invalid-input', ['tag']],
  [{ preset: 'sonnet' }, 'invalid-input', ['preset']],
  [{ finishBy: '1h' }, 'invalid-input', ['finishBy']],
  [{ prompts: { poet: 'Rhyme.' } }, 'invalid-input', ['prompts.poet']],
  [{ checks: { jsonSchema: { type: 'poem' } } }, 'invalid-input', ['checks.jsonSchema']],
  [{ model: 'local:llama3' }, 'invalid-input', ['model']],
  [{ schema: z.date() }, 'invalid-input', ['schema']],
])('an error has a code and every bad path, and names no flag (%#)', async (bad, code, paths) => {
  const thrown = await new Built({ env: lab.env, config: {} })
    .start({ ...SINGLE, model: 'unpriced', ...bad })
    .catch((error) => error);
  expect([thrown.code, thrown.issues.map(({ path }) => path.join('.'))]).toEqual([code, paths]);
  expect(thrown.message).not.toMatch(/\s--[a-z]/);
});

test('the options may repeat a cap that the request has', async () => {
  const shared = { maxCalls: 2 };
  const model = await lab.model();
  expect(await lab.client(model.env).run({ ...SINGLE, ...shared }, shared)).toMatchObject({ succeeded: true });
});

test('a misplaced cap or limit is never ignored in silence', async () => {
  const client = lab.client();
  await expect(client.run(SINGLE, { maxCalls: 2 })).rejects.toMatchObject({ issues: [{ path: ['maxCalls'] }] });
  await expect(client.spend({ sinse: '1d' })).rejects.toMatchObject({ issues: [{ path: ['sinse'] }] });
  const warned = once(process, 'warning');
  lab.client({}, { maxConcurrent: 1, limits: { requestsPerMinute: 1, maxConcurent: 1 } });
  expect((await warned)[0].message).toContain('ignores maxConcurrent, maxConcurent.');
});

test('a schema that cannot be run fails the result, and keeps its text', () => {
  const schema = z.object({}).refine(async () => true);
  expect(typedResult({ succeeded: true, text: '{}' }, schema)).toMatchObject({ succeeded: false, text: '{}' });
});

test("a flag becomes its setting's name, and a user's own text stays", () => {
  expect(withoutFlags('--max-cost is unknown for "npm test --watch". Give --model NAME (or --id).')).toBe(
    '`maxCost` is unknown for "npm test --watch". Give `model` (or `id`).',
  );
});

test('a program that has its results ends without close, and its promises have not grown with each job', async () => {
  const model = await lab.model();
  const entry = new URL('../../dist/client/index.js', import.meta.url).href;
  const script = lab.write(
    'unclosed.mjs',
    `import { Autoreason } from '${entry}';
    const client = new Autoreason();
    // Before Node 24, each AsyncLocalStorage in use puts a symbol on every promise.
    const run = async () => [
      (await client.run(${JSON.stringify(SINGLE)})).succeeded,
      Object.getOwnPropertySymbols(Promise.resolve()).length,
    ];
    console.log(JSON.stringify([await run(), await run()]));`,
  );
  const { stdout } = await execa(process.execPath, [script], {
    cwd: lab.folder,
    env: { ...lab.env, ...model.env },
    extendEnv: false,
    timeout: 60_000,
  });
  const [first, second] = JSON.parse(stdout);
  expect([first[0], second]).toEqual([true, first]);
});
