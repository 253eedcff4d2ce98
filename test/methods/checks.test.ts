import { describe, expect, it } from 'vitest';
import { listedWords } from '../../src/core/checks/word-list.js';
import { useLab } from '../support/lab.js';
import { codes, inTurn, isRepair, words } from './support.js';

const lab = useLab();
lab.workerOptions = {
  config: { commands: { dated: 'grep -q Friday || { echo "Name the day."; exit 1; }' } },
  checks: { calm: (text) => (text.includes('!') ? 'Drop the exclamation mark.' : null) },
};
const once = async (request, reply) => (await lab.run({ strategy: 'single', ...request }, () => reply)).result;
const messages = (result) => (result.failedChecks ?? []).map(({ message }) => message);

describe("the worker's checks", () => {
  it.each([
    [{ commands: ['dated'] }, 'Name the day.'],
    [{ functions: ['calm'] }, 'Drop the exclamation mark.'],
  ])('%j sends its failure back to the model', async (checks, failure) => {
    const script = inTurn('Shut!', 'Shut on Friday.');
    const { result, calls } = await lab.run({ strategy: 'improve', maxPasses: 1, checks }, script);
    expect(calls[1].prompt).toContain(failure);
    expect([result.text, messages(result)]).toEqual(['Shut on Friday.', []]);
  });

  it('has a second model check the claims', async () => {
    const script = (call) => {
      if (call.role !== 'checker') return isRepair(call) ? 'Shut on Friday.' : 'Shut for a party.';
      const unsupported = call.draft.includes('party') ? [{ quote: 'for a party', reason: 'No cause is given.' }] : [];
      return JSON.stringify({ unsupported });
    };
    const request = { strategy: 'improve', maxPasses: 1, checks: { claims: true }, checkerModel: 'second' };
    const { result, calls } = await lab.run(request, script);
    expect(calls.filter(({ role }) => role === 'checker').map(({ model }) => model)).toEqual(Array(3).fill('second'));
    expect(calls.find(isRepair).prompt).toContain('No cause is given. (at "for a party")');
    expect([result.text, messages(result)]).toEqual(['Shut on Friday.', []]);
  });

  it('does not pass a draft whose claims the budget left unchecked', async () => {
    const result = await once({ checks: { claims: true }, maxCalls: 1 }, 'Shut.');
    expect(result).toMatchObject({ stopReason: 'budget', text: 'Shut.', failedChecks: [{ check: 'claims' }] });
  });
});

describe('preservation', () => {
  it('names the marked passages to the model, and leaves the tags out of the result', async () => {
    const request = { draft: 'Hi. <keep>No refunds.</keep>', checks: { preserve: ['marked'] } };
    const script = inTurn('Hello.', 'Hello. <keep>No refunds.</keep>');
    const { result, calls } = await lab.run({ ...request, strategy: 'improve', maxPasses: 1 }, script);
    expect(calls[0].prompt).toContain('word for word:\n- No refunds.');
    expect(calls[1].prompt).toContain('The passage "No refunds." of the original is missing');
    expect([result.text, messages(result)]).toEqual(['Hello. No refunds.', []]);
  });

  it("holds a text to the task's facts when there is no draft, and not to its instructions", async () => {
    const task = 'Write a 50-word notice in exactly 2 paragraphs. The fee is $30; see https://example.com/fees.';
    const request = { task, scope: { facts: ['It is due in 14 days.'] } };
    const checks = { preserve: ['numbers', 'links'], noNewFigures: true };
    expect(messages(await once({ ...request, checks }, 'Pay $30 in 14 days at https://example.com/fees.'))).toEqual([]);
    expect(messages(await once({ ...request, checks }, 'Pay $35.'))).toEqual([
      expect.stringContaining('number "30"'),
      expect.stringContaining('link "https://example.com/fees"'),
      expect.stringContaining('figure 35'),
    ]);
  });
});

describe('a code fence', () => {
  const checks = { jsonSchema: { type: 'object', required: ['day'] } };
  const fenced = '```json\n{"day": "Friday"}\n```';

  it('comes off JSON', async () => {
    const result = await once({ checks }, fenced);
    expect([result.text, messages(result)]).toEqual(['{"day": "Friday"}', []]);
  });

  it('stays where no program reads the text, or where it is not the whole text', async () => {
    expect((await once({}, fenced)).text).toBe(fenced);
    const two = `${fenced}\nOr:\n${fenced}`;
    expect(await once({ checks }, two)).toMatchObject({ text: two, failedChecks: [{ check: 'jsonSchema' }] });
  });
});

describe('a word list', () => {
  const checks = { wordList: 'Concepts' };

  it.each(['Concepts: dog, ice cream.', '**concepts:** dog; ice cream', 'Concepts: a\nConcepts: ["dog","ice cream"]'])(
    'is read from %j',
    (task) => expect(listedWords(task, 'Concepts')).toEqual(['dog', 'ice cream']),
  );

  it('takes any inflection, and names what is missing', async () => {
    const result = await once({ task: 'Concepts: dog, catch, ball', checks }, 'Dogs caught a balloon.');
    expect(messages(result)).toEqual(['Use the word "ball".']);
  });

  it('warns when the task lists nothing', async () => {
    expect(codes(await once({ checks }, 'Shut.'))).toEqual(['no-word-list']);
  });
});

describe('the command', () => {
  it('prints a result that fails a check, says so, and exits 1', async () => {
    const { env } = await lab.model(({ role }) => (role === 'critic' || role === 'judge' ? undefined : words(853)));
    const { status, stdout, stderr } = await lab.cli(['run', '--task', 'Write a pitch.', '--max-words', '500'], env);
    expect([status, stdout.trim()]).toEqual([1, words(853)]);
    expect(stderr).toContain('The result fails a check: The text has 853 words and the limit is 500.');
  });

  it('advises, with the reason and the cost', async () => {
    const { stdout } = await lab.cli(['advise', '--tier', 'mid']);
    expect(stdout).toMatch(/^autoreason: .+\nLikely cost: 60 to 90 calls\.\nJudges: /);
    const advice = (await lab.cli(['advise', '--verifiable', '--json'])).json();
    expect(advice).toMatchObject({ strategy: 'code', reason: expect.stringContaining('reason command') });
  });

  it("asks for an unknown model's tier, or takes it from the config", async () => {
    const unknown = await lab.cli(['advise', '--model', 'house']);
    expect([unknown.status, unknown.stderr]).toEqual([2, expect.stringContaining('Give --tier')]);
    const config = lab.write('tiers.yaml', 'tiers: { house: weak }');
    expect((await lab.cli(['advise', '--model', 'house', '--config', config])).stdout).toMatch(/^single: /);
  });
});
