import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { PROOF } from '../answers/proof.js';
import { latch, until, useLab } from '../support/lab.js';
import { testPython } from '../support/python.js';
import { slowTest } from '../support/slow.js';
import { fenced, inTurn, validated } from './support.js';

const lab = useLab();
lab.write('docs/otters.md', 'Sea otters hold hands while they sleep.\nThe oldest was named Etika.');
lab.write('docs/etika.md', 'Etika lived for 28 years in Seattle.');
lab.workerOptions = {
  config: { verifiers: { docs: { type: 'folder', path: `${lab.folder}/docs` } } },
  verifiers: {
    broken() {
      throw new Error('out of order');
    },
  },
};

const task = 'What is 17 times 23?';
const python = (code, rest = '') => `Hypothesis: it can be computed.\n${fenced('python', code)}\n${rest}`;
const reason = (replies, settings = {}) =>
  lab.run({ task, strategy: 'reason', maxPasses: replies.length, ...settings }, inTurn(replies));
const statuses = (trace) => trace.hops.map(({ status }) => status);

describe('the loop', () => {
  test('backtracks from a failed hypothesis, and takes the answer from a later reply', async () => {
    const { result, calls, handle } = await reason([
      python('assert 17 * 23 == 381, "not so"', 'Status: SUCCESS\nFINAL: 381'),
      python('print(17 * 23)'),
      'FINAL: 391',
    ]);
    expect(result).toMatchObject({ text: '391', stopReason: 'verified' });
    expect(result.output).toEqual({
      task,
      hops: [
        { hop_id: 1, hypothesis: expect.any(String), evidence: expect.stringContaining('not so'), status: 'FAILED' },
        { hop_id: 2, hypothesis: 'it can be computed.', evidence: '391', status: 'SUCCESS' },
      ],
      final_solution: '391',
      total_tokens_consumed: result.usage.inputTokens + result.usage.outputTokens,
    });
    expect(calls[1].prompt).toContain('AssertionError: not so');
    expect((await handle.record()).passes[2].notes).toContainEqual({ title: 'Checked', text: 'print(17 * 23)' });
  });

  test('an answer that differs from the result is refused, the model is told why, and it tries again', async () => {
    const { result, calls } = await reason([python('print("2/9")', 'FINAL: 7/11'), 'FINAL: $\\frac{2}{9}$']);
    expect(calls[1].prompt).toContain('the check gave "2/9", and the answer differs');
    expect(result).toMatchObject({ text: '$\\frac{2}{9}$', stopReason: 'verified' });
  });

  test('a proof comes back whole, as steps-checked', async () => {
    const check = 'assert all((p * p % 2 == 0) == (p % 2 == 0) for p in range(1000))';
    const { result } = await reason([python(check, `FINAL:\n${PROOF}`)], { task: 'Prove that √2 is irrational.' });
    expect(result).toMatchObject({ text: PROOF, stopReason: 'steps-checked', output: { final_solution: PROOF } });
    expect(result.warnings.map(({ code }) => code)).toContain('steps-checked');
  });

  test.each([
    ['no check', ['FINAL: 391'], ['INCONCLUSIVE']],
    ['a failed check', [python('assert 391 < 0'), 'FINAL: 391'], ['FAILED', 'INCONCLUSIVE']],
    ['a pass and then a failure', [python('print(391)'), python('1/0', 'FINAL: 391')], ['SUCCESS', 'FAILED']],
    ['an empty check', [python('', 'FINAL: 391')], ['INCONCLUSIVE']],
    ['a check that does nothing', [python('# It is odd.', 'FINAL: It is odd.')], ['SUCCESS']],
    ['a check of something else', [python('print("hello")', 'FINAL: 391')], ['SUCCESS']],
    ['a check that printed another result', [python('print(17 * 23)', 'FINAL: 23')], ['SUCCESS']],
  ])('refuses an answer after %s', async (_, replies, expected) => {
    const { result } = await reason(replies);
    expect(result).toMatchObject({ text: null, stopReason: 'max-passes', output: { final_solution: null } });
    expect(statuses(result.output)).toEqual(expected);
  });

  test('a verifier that breaks supports nothing', async () => {
    const { result } = await reason([python('391', 'FINAL: 391')], { verifier: 'broken' });
    expect(result.output).toMatchObject({ hops: [{ status: 'INCONCLUSIVE' }], final_solution: null });
  });

  test('asks for the answer when the last hop passes without one', async () => {
    const { result } = await reason([python('print(17 * 23)'), 'FINAL: 391'], { maxPasses: 1 });
    expect(result.text).toBe('391');
  });

  test('research checks each quotation against its source', async () => {
    const { result, calls } = await reason(
      [
        `Find the otter.\n${fenced('text', 'oldest otter')}`,
        `Now her age.\n${fenced('text', 'Etika years')}`,
        'FINAL: 31 years: "Etika lived for 31 years" [etika.md]',
        'FINAL: 28 years: "Etika lived for 28 years" [otters.md]',
        'FINAL: 28 years.\n"Etika lived for 28 years" [etika.md]',
      ],
      { task: 'How long did the oldest otter live?', verifier: 'docs' },
    );
    expect(statuses(result.output)).toEqual(['SUCCESS', 'SUCCESS', 'FAILED', 'FAILED', 'SUCCESS']);
    expect(calls[1].prompt).toContain('named Etika');
    expect(result.text).toBe('28 years.\n"Etika lived for 28 years" [etika.md]');
  });
});

describe('the trace', () => {
  test('fits the Pydantic model, with every token counted, however the run ends', async () => {
    const used = (content) => ({ content, usage: { prompt_tokens: 100, completion_tokens: 10 } });
    const verified = await reason([used(python('print(391)', 'FINAL: 391'))]);
    const midHop = await reason([used(python('1/0')), used('No block here.')], { maxCalls: 2 });
    const unspent = await reason(['unused'], { maxTotalTokens: 1 });
    const estimated = await reason([{ content: python('print(391)', 'FINAL: 391'), usage: null }]);
    const traces = [verified, midHop, unspent, estimated].map(({ result }) => result.output);
    expect(await validated(traces)).toEqual(traces);
    expect(midHop.result.stopReason).toBe('budget');
    expect(traces.slice(0, 3).map((trace) => trace.total_tokens_consumed)).toEqual([110, 220, 1]);
    expect(traces[3].total_tokens_consumed).toBeGreaterThan(100);
    expect(estimated.result.warnings.map(({ code }) => code)).toContain('usage-unknown');
    await expect(validated([{ ...traces[0], hops: [{ ...traces[0].hops[0], hop_id: 2 }] }])).rejects.toThrow(/hop_id/);
  });

  test('keeps its hops and tokens through a stop', async () => {
    const held = latch();
    const model = await lab.model(({ index }) => [python('1/0'), 'No block here.'][index] ?? held.opened);
    const run = await lab.client(model.env).start({ task, strategy: 'reason' });
    await until(() => model.calls.length === 3);
    await run.stop();
    const { stopReason, output, usage } = await run.result();
    held.open();
    expect([stopReason, usage.calls, statuses(output)]).toEqual(['stopped', 2, ['FAILED']]);
    expect(output.total_tokens_consumed).toBe(usage.inputTokens + usage.outputTokens);
  });
});

describe('the command', () => {
  slowTest('uses a FastMCP tool as its verifier, whose errors never pass', async () => {
    const server = fileURLToPath(new URL('../verifiers/fastmcp_server.py', import.meta.url));
    const multiple = { type: 'mcp', command: [await testPython(), server], tool: 'is_multiple', arguments: { of: 17 } };
    const config = lab.write('mcp.yaml', JSON.stringify({ verifiers: { multiple } }));
    const model = await lab.model(inTurn(['many', '391'].map((it) => `Try it.\n${fenced('', it)}\nFINAL: ${it}`)));
    const args = ['--config', config, '--json'];
    const done = await lab.cli(['reason', '--task', task, '--verifier', 'multiple', '--id', 'mcp', ...args], model.env);
    expect(done.status, done.stderr).toBe(0);
    expect(await validated([done.json()])).toEqual([done.json()]);
    expect([statuses(done.json()), done.json().final_solution]).toEqual([['FAILED', 'SUCCESS'], '391']);
    expect((await lab.cli(['resume', 'mcp', ...args])).json().output).toEqual(done.json());
  });

  test('exits 1 with no verified answer', async () => {
    const model = await lab.model(() => `Guess.\n${fenced('js', 'throw new Error("no")')}\nFINAL: 1`);
    const done = await lab.cli(['reason', '--task', task, '--verifier', 'javascript', '--max-hops', '2'], model.env);
    expect([done.status, done.stdout, model.calls.length]).toEqual([1, '', 2]);
  });

  test.each([
    [['--verifier', 'lean'], {}, 'There is no verifier "lean"'],
    [[], { AUTOREASON_BWRAP_BIN: '/bin/false' }, '--unsafe-no-sandbox'],
    [['--max-hops', '0'], {}, '--max-hops'],
  ])('refuses %j %j before any call', async (args, env, message) => {
    const model = await lab.model();
    const done = await lab.cli(['reason', '--task', task, ...args], { ...model.env, ...env });
    expect([done.status, model.calls.length]).toEqual([2, 0]);
    expect(done.stderr).toContain(message);
  });
});

test('a Reasoner takes a function, and lets the process end', async () => {
  const model = await lab.model(inTurn(['381', '391'].map((it) => `Try it.\n${fenced('', it)}\nFINAL: ${it}`)));
  const program = `import { Reasoner } from 'autoreason';
    const reasoner = new Reasoner({ model: 'any', verifier: (block) => Number(block) === 17 * 23 });
    console.log(JSON.stringify(await reasoner.reason('${task}')));`;
  const env = { ...lab.env, ...model.env };
  const { stdout } = await execa('node', ['--input-type=module'], { input: program, env, extendEnv: false });
  expect(JSON.parse(stdout)).toMatchObject({ hops: [{ status: 'FAILED' }, {}], final_solution: '391' });
});
