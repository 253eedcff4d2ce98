import { describe, expect, it } from 'vitest';
import { useLab } from '../support/lab.js';
import { ballot, codes, inTurn, isRepair, words } from './support.js';

const lab = useLab();
const count = (calls, role) => calls.filter((call) => call.role === role).length;

describe('baselines', () => {
  it.each([
    ['single', 1, 0, 'done'],
    ['conservative', 16, 15, 'max-passes'],
    ['improve', 16, 15, 'max-passes'],
    ['harsh-critic', 16, 15, 'max-passes'],
    ['critique-revise', 31, 15, 'max-passes'],
  ])('%s makes %i calls and returns draft %i', async (strategy, calls, last, stopReason) => {
    const { result } = await lab.run({ strategy }, undefined);
    expect(result).toMatchObject({ stopReason, usage: { calls }, text: expect.stringContaining(`draft ${last}.`) });
  });

  it('keeps the last passing draft, and tells the next pass what failed', async () => {
    const script = inTurn(words(4), words(5), words(9), words(8));
    const { result, calls } = await lab.run({ strategy: 'improve', maxPasses: 3, maxWords: 5, repairs: 0 }, script);
    expect(result.text).toBe(words(5));
    expect(calls[3].prompt).toContain('The text has 9 words and the limit is 5.');
  });
});

describe('best-of-n', () => {
  const samples = (call) => (call.role === 'author' ? words([2, 3, 9, 5, 4][call.index]) : undefined);
  const longest = (call) => (call.role === 'judge' ? ballot(call, (text) => text.length) : samples(call));

  it('has a panel choose among independent samples', async () => {
    const { result, calls } = await lab.run({ strategy: 'best-of-n' }, longest);
    expect(result).toMatchObject({ stopReason: 'done', text: words(9), usage: { calls: 8 } });
    expect(new Set(calls.slice(0, 5).map(({ prompt }) => prompt)).size).toBe(1);
  });

  it('chooses by the rubric if there is one', async () => {
    const script = (call) =>
      samples(call) ?? JSON.stringify({ scores: { tone: call.draft === words(3) ? 5 : 2 }, issues: [] });
    const { result, calls } = await lab.run({ strategy: 'best-of-n', samples: 3, rubric: { tone: 'Warm.' } }, script);
    expect([result.text, count(calls, 'feedback'), calls.length]).toEqual([words(3), 3, 6]);
  });

  it('chooses among the samples that pass, or else takes the closest miss', async () => {
    expect((await lab.run({ strategy: 'best-of-n', maxWords: 5 }, longest)).result.text).toBe(words(5));
    const { result } = await lab.run({ strategy: 'best-of-n', maxWords: 1 }, longest);
    expect(result).toMatchObject({ text: words(2), failedChecks: [{ check: 'maxWords' }] });
  });

  it("shows every sample the user's draft", async () => {
    const { calls } = await lab.run({ strategy: 'best-of-n', samples: 3, draft: 'Shut Friday.' }, undefined);
    expect(calls.filter(({ role }) => role === 'author').map(({ draft }) => draft)).toEqual(
      Array(2).fill('Shut Friday.'),
    );
  });
});

describe('scope', () => {
  it('reaches every role', async () => {
    const scope = { facts: ['a FACT'], deliverable: 'a DELIVERABLE', structure: 'a STRUCTURE', changes: ['a CHANGE'] };
    const request = { scope, maxPasses: 1, checks: { claims: true } };
    const runs = await Promise.all(
      ['autoreason', 'self-refine', 'critique-revise'].map((strategy) => lab.run({ ...request, strategy }, undefined)),
    );
    const calls = runs.flatMap((run) => run.calls);
    expect(new Set(calls.map(({ role }) => role))).toEqual(
      new Set(['author', 'critic', 'synthesizer', 'judge', 'feedback', 'checker']),
    );
    for (const { prompt } of calls) for (const part of Object.values(scope).flat()) expect(prompt).toContain(part);
  });

  it.each([
    [{ task: 'Discuss pricing in 300 words.' }, ['scope-word-count']],
    [{ task: 'Discuss pricing.', maxWords: 300 }, ['scope-word-count']],
    [{ task: 'Discuss pricing. Be concise.' }, ['scope-concise']],
    [{ task: 'Discuss pricing. Be comprehensive.' }, ['scope-comprehensive']],
    [{ task: 'Discuss pricing.' }, ['scope-unbounded']],
    [{ task: 'Discuss pricing.', checks: { sections: ['Tiers'] } }, []],
  ])('%j warns %j', async (request, expected) => {
    expect(codes((await lab.run({ ...request, maxPasses: 0 }, undefined)).result)).toEqual(expected);
  });
});

describe('a tournament with checks', () => {
  /** Judges like length, as real ones do. */
  const wordy = (write) => (call) =>
    call.role === 'judge' ? ballot(call, (text) => text.length) : call.role === 'critic' ? 'Too thin.' : write(call);

  it('repairs a failing challenger, which can then win', async () => {
    const script = wordy((call) => words(isRepair(call) ? 500 : 853));
    const { result, calls } = await lab.run({ draft: words(400), maxWords: 500, maxPasses: 1 }, script);
    expect(result).toMatchObject({ text: words(500), passes: [{ winner: 'B' }] });
    expect(calls.find(isRepair).prompt).toContain('Cut at least 353.');
  });

  it('bounds the repairs, and keeps a passing draft that every judge ranks last', async () => {
    const script = wordy(({ index }) => words(853 + index));
    const { result, calls } = await lab.run({ draft: words(400), maxWords: 500, maxPasses: 1 }, script);
    expect(calls.filter(isRepair)).toHaveLength(4);
    expect(result).toMatchObject({ text: words(400), passes: [{ winner: 'A', scores: { A: 3 } }] });
    expect(result.failedChecks).toBeUndefined();
  });

  it('returns the closest miss as a failure when every candidate fails', async () => {
    const repairs = [510, 700];
    const script = wordy((call) => words((isRepair(call) && repairs.shift()) || 900));
    const { result } = await lab.run({ draft: words(853), maxWords: 500, maxPasses: 2 }, script);
    expect(result).toMatchObject({ text: words(510), failedChecks: [{ check: 'maxWords' }] });
  });

  it('neither counts nor resets on a pass won by disqualification', async () => {
    let pass = 0;
    const script = (call) => {
      if (call.role === 'critic') pass++;
      return wordy(({ role }) => words(pass === 2 ? 9 : 2, role[0]))(call);
    };
    const { result } = await lab.run({ draft: words(4), maxWords: 5, repairs: 0 }, (call) =>
      call.role === 'judge' ? ballot(call, (text) => text.split(' ').length) : script(call),
    );
    expect(result.stopReason).toBe('converged');
    expect(result.passes.map(({ winner, byDisqualification }) => [winner, byDisqualification])).toEqual([
      ['A', undefined],
      ['A', true],
      ['A', undefined],
    ]);
  });

  it("tells the author of the incumbent's failures", async () => {
    const { calls } = await lab.run({ draft: 'Shut.', checks: { required: ['Simulated'] }, maxPasses: 1 }, undefined);
    expect(calls.find(({ role }) => role === 'author').prompt).toContain('The text must contain "Simulated"');
  });
});

describe('diagnostics', () => {
  it('warns of drift from pass 10, and stops only on request', async () => {
    const run = (request) => lab.run({ judges: 1, maxPasses: 11, ...request }, undefined, { peak: 99 });
    const [{ result: warned }, { result: stopped }] = await Promise.all([run({}), run({ stopOnDrift: true })]);
    expect([warned.stopReason, warned.passes.length, codes(warned)]).toEqual(['max-passes', 11, ['drift']]);
    expect([stopped.stopReason, stopped.passes.length]).toEqual(['drift', 10]);
  });

  it('gives no warning on a run that settles', async () => {
    const { result } = await lab.run({}, undefined);
    expect([result.stopReason, codes(result)]).toEqual(['converged', []]);
  });

  it('warns of look-alike candidates', async () => {
    const body = Array.from({ length: 100 }, (_, place) => `w${place}`).join(' ');
    const script = ({ role, index }) => (role === 'judge' ? undefined : `${body} ${index}`);
    expect(codes((await lab.run({ maxPasses: 1 }, script)).result)).toEqual(['look-alike']);
  });

  it('warns of judges who follow position', async () => {
    const script = (call) => (call.role === 'judge' ? ballot(call, () => 0) : undefined);
    expect(codes((await lab.run({}, script)).result)).toEqual(['position-bias']);
  });

  it.each([
    ['oscillation', ['One.', 'Two.', 'One.']],
    ['length-growing', [words(10), words(13), words(16)]],
    ['length-shrinking', [words(16), words(13), words(10)]],
  ])('warns of %s', async (code, drafts) => {
    expect(codes((await lab.run({ strategy: 'improve', maxPasses: 2 }, inTurn(...drafts))).result)).toEqual([code]);
  });
});

describe('the strategy auto', () => {
  it.each([
    [{ tier: 'weak' }, 'single'],
    [{ tier: 'frontier' }, 'autoreason'],
    [{ tier: 'frontier', task: 'Discuss pricing.' }, 'single'],
    [{ tier: 'strong', kind: 'technical' }, 'critique-revise'],
    [{ tier: 'mid', rubric: { tone: 'Warm.' }, maxCalls: 8 }, 'self-refine'],
  ])('runs %j as %s, and says why', async (request, strategy) => {
    const { result } = await lab.run({ strategy: 'auto', maxPasses: 1, ...request }, undefined);
    expect(result).toMatchObject({ strategy, status: 'completed' });
    expect(result.warnings).toContainEqual({ code: 'advice', message: expect.stringContaining(`Chose ${strategy}. `) });
  });

  it('asks about an unknown model', async () => {
    await expect(lab.run({ strategy: 'auto' }, undefined)).rejects.toThrow(/is unknown. Give --tier/);
  });
});
