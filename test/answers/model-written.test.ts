// Replies and checks that a model wrote and labelled without seeing the reader.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SILENT_PASS } from '../../src/core/checks/verification.js';
import { matchAnswer } from '../../src/tools/answers/match.js';
import { supportOf } from '../../src/tools/answers/support.js';

const { known, checked } = JSON.parse(
  readFileSync(new URL('../fixtures/model-written-answers.json', import.meta.url), 'utf8'),
);

test('no wrong reply passes, and nine in ten right ones do', () => {
  const missed = known.filter(({ reply, known, right }) => (matchAnswer(reply, known) === 'same') !== right);
  expect(missed.filter(({ right }) => !right)).toEqual([]);
  expect(missed.length).toBeLessThanOrEqual(known.filter(({ right }) => right).length / 10);
});

test('no answer is taken for more than it is, and nine in ten sound ones are accepted', () => {
  const missed = checked.flatMap((one) => {
    const hop = { block: one.block, evidence: one.printed.trim() || SILENT_PASS, status: 'SUCCESS' };
    const { status, isArgument } = supportOf(one.answer, [hop], one.task, 'python_interpreter');
    const got = status !== 'SUCCESS' ? 'refused' : isArgument ? 'steps-checked' : 'verified';
    return got === one.expect ? [] : { ...one, got };
  });
  expect(missed.filter(({ got, expect }) => got === 'verified' || expect === 'refused')).toEqual([]);
  expect(missed.length).toBeLessThanOrEqual(checked.filter((one) => one.expect !== 'refused').length / 10);
});
