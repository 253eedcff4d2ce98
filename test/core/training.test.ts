import { expect, test } from 'vitest';
import { NO_USAGE } from '../../src/core/budget/usage.js';
import { TRAINING_FORMATS } from '../../src/report/training.js';
import { BUILT_IN_REGISTRY } from '../../src/strategies/registry.js';

const { preferences } = TRAINING_FORMATS;
const chat = (run) => TRAINING_FORMATS.chat(run, BUILT_IN_REGISTRY.outputOf(run.strategy));

function pass(scores, { texts = {}, failing = [] } = {}) {
  const candidates = ['A', 'B', 'AB'].map((name) => ({
    name,
    text: texts[name] ?? name,
    failures: failing.includes(name) ? [{ check: 'maxWords', message: 'Too long.' }] : [],
  }));
  return { winner: 'A', scores, candidates, judges: [{ ranking: Object.keys(scores) }] };
}

test.each([
  ['a clear win', [pass({ A: 9, B: 6, AB: 3 })], ['B', 'AB']],
  ['a tie', [pass({ A: 6, B: 6, AB: 6 })], []],
  ['a win by the margin alone', [pass({ A: 7, B: 8, AB: 3 })], ['AB']],
  ['identical texts', [pass({ A: 9, B: 6, AB: 3 }, { texts: { B: 'A\n' } })], ['AB']],
  ['a winner that fails a check', [pass({ A: 9, B: 6, AB: 3 }, { failing: ['A'] })], []],
  ['a candidate that no judge saw', [pass({ A: 6, B: 3 })], ['B']],
  ['the same pair twice', [pass({ A: 6, B: 3 }), pass({ A: 6, B: 3 })], ['B']],
])('pairs from %s', (_, passes, losers) => {
  expect(preferences({ passes, spec: { task: 'T' } }).examples).toEqual(
    losers.map((rejected) => ({ prompt: 'T', chosen: 'A', rejected })),
  );
});

test('a prompt holds the scope and the draft, but not the reference', () => {
  const spec = { task: 'T', scope: { facts: ['one', 'two'] }, draft: 'old', reference: 'truth' };
  const [{ prompt }] = preferences({ passes: [pass({ A: 6, B: 3 })], spec }).examples;
  expect(prompt).toBe('T\n\n<facts>\none\ntwo\n</facts>\n\n<draft>\nold\n</draft>');
});

test('a chat keeps failed hops, leaves out those that ran nothing, and needs a verified answer', () => {
  const made = [
    ['FAILED', 'print("```")'],
    ['INCONCLUSIVE', undefined],
    ['SUCCESS', 'print(2)'],
  ];
  const hops = made.map(([status]) => ({ hypothesis: 'H', evidence: 'E', status }));
  const passes = made.map(([, text]) => ({
    notes: [{ title: 'Hypothesis', text: 'H' }, ...(text ? [{ title: 'Checked', text }] : [])],
  }));
  const run = {
    strategy: 'reason',
    stopReason: 'verified',
    spec: { task: 'T' },
    usage: NO_USAGE,
    passes: [{}, ...passes],
  };
  const [{ messages }] = chat({ ...run, output: { hops, final_solution: '2' } }).examples;
  expect(messages.map(({ content }) => content)).toEqual([
    'T',
    'H\n\n````\nprint("```")\n````',
    '<evidence status="FAILED">\nE\n</evidence>',
    'H\n\n```\nprint(2)\n```',
    '<evidence status="SUCCESS">\nE\n</evidence>',
    'FINAL: 2',
  ]);
  expect(chat({ ...run, output: { hops, final_solution: null } }).examples).toEqual([]);
  expect(chat({ ...run, stopReason: 'steps-checked', output: { hops, final_solution: 'A proof.' } }).examples).toEqual(
    [],
  );
});

test("a reviewer's edit takes the result's place, and beats it", () => {
  const passes = [{ ...pass({ A: 6, B: 3 }), text: 'A' }];
  const { examples } = preferences({ passes, spec: { task: 'T' }, text: 'Edit', review: { edited: true } });
  expect(examples.map(({ chosen, rejected }) => `${chosen} > ${rejected}`)).toEqual(['Edit > B', 'Edit > A']);
});

test("OpenAI's preference format", () => {
  expect(TRAINING_FORMATS['openai-dpo']({ passes: [pass({ A: 6, B: 3 })], spec: { task: 'T' } }).examples).toEqual([
    {
      input: { messages: [{ role: 'user', content: 'T' }] },
      preferred_output: [{ role: 'assistant', content: 'A' }],
      non_preferred_output: [{ role: 'assistant', content: 'B' }],
    },
  ]);
});
