import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isLooselyVerified } from '../../src/client/read/loosely-verified.js';
import { ownSettings } from '../../src/client/row-settings.js';
import { Setup } from '../../src/client/setup.js';
import { readInput } from '../../src/client/start/batch-input.js';
import { planBatch } from '../../src/client/start/batch-plan.js';
import { NO_USAGE } from '../../src/core/budget/usage.js';
import { asKnown, matchRows } from '../../src/core/job/row-matching.js';
import { hash } from '../../src/core/random.js';

test.each([
  ['2/9', 'Hop 1 supports the answer.', false],
  ['7/11', 'Hop 1 supports the answer.', true],
  ['7/11', 'Each quotation is in its source.', false],
])('release 1.0 verified %j after 2/9, noting %j: it is left out: %s', async (answer, support, expected) => {
  const notes = Object.entries({ Hypothesis: 'H', Checked: 'print(p)', Support: support }).map(([title, text]) => ({
    title,
    text,
  }));
  const output = { hops: [{ hypothesis: 'H', evidence: '2/9', status: 'SUCCESS' }], final_solution: answer };
  const run = { stopReason: 'verified', spec: { task: 'T' }, usage: NO_USAGE, passes: [{ notes }], output };
  expect(await isLooselyVerified(run)).toBe(expected);
});

function planOf(strategy, answer) {
  const home = mkdtempSync(join(tmpdir(), 'autoreason-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const strategies = strategy === 'compare' ? ['single', 'reason'] : undefined;
  return planBatch(new Setup({ home, env: {} }), {
    input: [{ task: '2+2', answer }],
    strategy,
    strategies,
    model: 'm',
  });
}

test.each([
  ['reason', false],
  ['single', false],
  ['compare', true],
])('under %s, the column of answers is a part of the row: %s', async (strategy, expected) => {
  const [plan, corrected] = [await planOf(strategy, '5'), await planOf(strategy, '4')];
  expect(plan.rows[0].hash !== corrected.rows[0].hash).toBe(expected);
  expect('answer' in ownSettings(plan.table.layout, plan.table.rows[0].cells)).toBe(expected);
});

test('a row that release 1.0 stored with its answer still matches', async () => {
  const { rows, formerRows, table } = await planOf('reason', '4');
  const known = [{ row: 1, key: 1, hash: hash(JSON.stringify({ task: '2+2', answer: '4' })) }];
  expect(matchRows(known, asKnown(known, rows, formerRows))).toMatchObject([{ key: 1, changed: false }]);
  expect(table.layout.answerColumn).toBe('answer');
});

test('a template that shows the default column of answers gets a warning', async () => {
  const warnings = [];
  const source = { input: [{ task: '2+2', answer: '4' }], template: '{{task}} {{answer}}' };
  const { layout } = await readInput(source, { inSettings: [], marksAnswers: true }, (line) => warnings.push(line));
  expect([layout.answerColumn, warnings]).toEqual([undefined, [expect.stringContaining('no row is marked')]]);
});
