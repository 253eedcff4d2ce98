import { describe, expect, it } from 'vitest';
import { countWords } from '../../src/core/text/words.js';
import { useLab } from '../support/lab.js';
import { codes, feedback, inTurn, words } from './support.js';

const lab = useLab();
const refine = (request, script, options?) => lab.run({ strategy: 'self-refine', ...request }, script, options);
const totals = (result) => result.passes.map(({ total }) => total);
const faulted = (scores) => feedback(scores, ['clarity', '', 'Say it plainly.']);
const LOW = faulted([3, 3, 3, 3]);
const PERFECT = feedback([5, 5, 5, 5]);

describe('an outage notice', () => {
  const task = `Tell customers about the outage in under 120 words: what happened, its effect, the fix and what comes next.
Use only these facts: the API failed from 09:10 to 09:50 UTC; a routing change was at fault; it was rolled back.`;
  const first = 'Our API was down because edge-muxer broke. We rolled a change back, and a full fix ships on 3 May.';
  const trimmed = `Our API was down from 09:10 to 09:50 UTC. A change to the way that we route traffic was at fault,
and while it was live your requests failed. We rolled the change back, and service returned. We are now looking at how we
test such changes.`;
  const long = `${trimmed} We know that many of you depend on the API for your daily work, and that even a short break can
hold up your teams and your own customers. We are sorry for the trouble this caused. If one of your requests
failed in that time, please send it again. If anything still seems wrong, write to our support team, who will be glad to
look into it with you. Thank you for your patience, and for the trust that you place in us.`;
  const opening = [
    first,
    feedback(
      [3, 2, 4, 5],
      ['coverage', 'Our API was down', 'Give the times.'],
      ['accuracy', 'ships on 3 May', 'No such date was given.'],
      ['clarity', 'edge-muxer', 'Use plain words.'],
    ),
    long,
    feedback([5, 5, 5, 4], ['length', 'Thank you for your patience', 'Cut it.']),
  ];

  it('scores 14 and then 19, in four calls', async () => {
    const { result, calls } = await refine({ task }, inTurn(...opening));
    expect(result).toMatchObject({ stopReason: 'threshold', text: long, usage: { calls: 4 } });
    expect(result.passes).toEqual([
      { pass: 0, total: 14, scores: { coverage: 3, accuracy: 2, clarity: 4, length: 5 } },
      { pass: 1, total: 19, scores: { coverage: 5, accuracy: 5, clarity: 5, length: 4 } },
    ]);
    expect(calls.map(({ role }) => role)).toEqual(['author', 'feedback', 'author', 'feedback']);
    for (const part of [task, first, 'accuracy, at "ships on 3 May": No such date was given.'])
      expect(calls[2].prompt).toContain(part);
    expect(countWords(long)).toBe(131);
    expect(codes(result)).toEqual([]);
  });

  it('does not accept the 131 words when code checks for 120', async () => {
    const { result, calls } = await refine({ task, maxWords: 120 }, inTurn(...opening, trimmed, PERFECT));
    expect(result).toMatchObject({ stopReason: 'threshold', text: trimmed, usage: { calls: 6 } });
    expect(calls[4].prompt).toContain('The text has 131 words and the limit is 120.');
  });

  it('prefers the passing 14 to the failing 19 when no pass is left', async () => {
    const { result } = await refine({ task, maxWords: 120, maxPasses: 1 }, inTurn(...opening));
    expect(result).toMatchObject({ stopReason: 'max-passes', text: first });
    expect(result.failedChecks).toBeUndefined();
  });
});

describe('stopping', () => {
  it('stops when there are no issues, though the score is under the threshold', async () => {
    const { result } = await refine({}, inTurn('One.', LOW, 'Two.', feedback([4, 4, 4, 4])));
    expect(result).toMatchObject({ stopReason: 'no-issues', text: 'Two.', usage: { calls: 4 } });
  });

  it('stops when only white space changed, without scoring again', async () => {
    const { result } = await refine({}, inTurn('We close on Friday.', LOW, 'We  close\non Friday.'));
    expect(result).toMatchObject({ stopReason: 'unchanged', text: 'We close on Friday.', usage: { calls: 3 } });
    expect(codes(result)).toEqual([]);
  });

  it('stops and warns when an earlier draft returns', async () => {
    const { result } = await refine({}, inTurn('One.', LOW, 'Two.', faulted([4, 4, 3, 3]), 'One.'));
    expect(result).toMatchObject({ stopReason: 'oscillation', text: 'Two.', usage: { calls: 5 } });
    expect(codes(result)).toEqual(['oscillation']);
  });

  it('stops after three refinements with the best draft, which is not the last', async () => {
    const script = inTurn('One.', LOW, 'Two.', faulted([5, 4, 4, 4]), 'Three.', LOW, 'Four.', faulted([4, 4, 4, 4]));
    const { result } = await refine({}, script);
    expect(result).toMatchObject({ stopReason: 'max-passes', text: 'Two.', usage: { calls: 8 } });
    expect(totals(result)).toEqual([12, 17, 12, 16]);
  });

  it('scales the threshold to the rubric, unless one is given', async () => {
    const rubric = Object.fromEntries([...'abcdefgh'].map((name) => [name, `All of ${name}.`]));
    const scored = (fours) =>
      JSON.stringify({
        scores: Object.fromEntries(Object.keys(rubric).map((name, place) => [name, place < fours ? 4 : 5])),
        issues: [{ criterion: 'a', quote: '', fix: 'More.' }],
      });
    const script = inTurn('One.', scored(3), 'Two.', scored(2));
    const { result, calls } = await refine({ rubric }, script);
    expect([result.stopReason, totals(result)]).toEqual(['threshold', [37, 38]]);
    expect(calls[1].prompt).toContain('h: All of h.');
    expect(totals((await refine({ rubric, threshold: 37 }, script)).result)).toEqual([37]);
  });

  it('asks twice more for unreadable feedback, then returns the best draft with a warning', async () => {
    const { result, calls } = await refine({}, inTurn('One.', LOW, 'Two.', 'Fine!', '{"scores": {}}', '{'));
    expect(result).toMatchObject({ status: 'completed', stopReason: 'unreadable-feedback', text: 'One.' });
    expect(calls.slice(3).map(({ role }) => role)).toEqual(['feedback', 'feedback', 'feedback']);
    expect(codes(result)).toEqual(['unreadable-feedback']);
  });

  it('goes on when the last ask is readable', async () => {
    const { result } = await refine({}, inTurn('One.', 'Fine!', 'Fine!', LOW, 'Two.', PERFECT));
    expect(result).toMatchObject({ stopReason: 'threshold', text: 'Two.' });
  });

  it('returns the closest miss when no draft passes, whatever the scores', async () => {
    const script = inTurn(words(30), PERFECT, words(12), LOW, words(20), PERFECT);
    const { result } = await refine({ maxWords: 10, maxPasses: 2 }, script);
    expect(result).toMatchObject({ stopReason: 'max-passes', text: words(12), failedChecks: [{ check: 'maxWords' }] });
  });

  it('lets no score from before guidance outrank the draft that follows it', async () => {
    const script = inTurn('Hi all.', PERFECT, LOW, 'Dear colleagues.', faulted([5, 5, 5, 4]));
    const { handle, calls } = await refine({}, script);
    await handle.extend({ passes: 2, guidance: 'Be formal.' });
    expect(await handle.result()).toMatchObject({ stopReason: 'threshold', text: 'Dear colleagues.' });
    expect(calls[3].prompt).not.toContain('<earlier_round>');
  });
});

describe('prompts', () => {
  it('shows the editor the last two rounds, oldest first', async () => {
    const script = ({ role, index }) =>
      role === 'author' ? `Text ${index / 2}.` : feedback([3, 3, 3, 3], ['clarity', '', `Fix ${(index - 1) / 2}.`]);
    const { calls } = await refine({ maxPasses: 4 }, script);
    expect(calls[8].prompt.match(/(Text|Fix) \d/g)).toEqual(['Text 1', 'Fix 1', 'Text 2', 'Fix 2', 'Text 3', 'Fix 3']);
  });

  it('shows each step its own examples', async () => {
    const issues = [{ criterion: 'clarity', quote: 'x', fix: 'EXAMPLE fix' }];
    const examples = {
      draft: [{ task: 'EXAMPLE task', draft: 'EXAMPLE draft' }],
      feedback: [{ draft: 'EXAMPLE scored', feedback: { scores: { clarity: 2 }, issues } }],
      refine: [{ draft: 'EXAMPLE before', issues, revision: 'EXAMPLE after' }],
    };
    const { calls } = await refine({ examples, maxPasses: 1 }, undefined);
    expect(calls.slice(0, 3).map(({ prompt }) => prompt.match(/(?<=EXAMPLE )\w+/g))).toEqual([
      ['task', 'draft'],
      ['scored', 'fix'],
      ['before', 'fix', 'after'],
    ]);
  });
});

describe('diagnostics', () => {
  it('warns of a critic that finds nothing in the first draft', async () => {
    expect(codes((await refine({}, inTurn('One.', PERFECT))).result)).toEqual(['rubber-stamp']);
  });

  it('warns of quotes that are not in the draft', async () => {
    const invented = feedback([5, 5, 5, 4], ['length', 'on Monday', 'Cut it.']);
    expect(codes((await refine({}, inTurn('We close on Friday.', invented))).result)).toEqual(['invented-quotes']);
  });
});
