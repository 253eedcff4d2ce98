import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readTaskFile } from '../../src/config/task-file.js';
import { inventedQuotes } from '../../src/core/advice/diagnostics.js';
import { packageFile } from '../../src/files/package-files.js';
import { useLab } from '../support/lab.js';
import { slowCases } from '../support/slow.js';
import { codes } from './support.js';

/** For each preset's own task, a draft that its checks refuse and one that they accept. */
const DRAFTS = {
  acronyms: ['Call it frost.', 'FLORS: Forecasting Late Orchard frosts from Remote Sensors'],
  'code-optimisation': ['def count_pairs(:', 'def count_pairs(numbers, target):\n    return 0'],
  'code-readability': ['Here is the code.', 'export const price = (basket) => basket.length;'],
  'constrained-generation': [
    'A baker took the ferry.',
    'One morning a baker ran to the harbour, carrying bread and an umbrella. He dropped his ticket by a bench, and a ' +
      'child in a scarf caught it before a gull could. He laughed, gave her a coin, and waved as the whistle blew and ' +
      'the ferry slipped its rope.',
  ],
  'dialogue-response': ['As an AI, I have no flat.', 'That is a long quiet. Shall I come over on Saturday?'],
  maths: ['It takes 22 minutes.', '10 + 300 ÷ 25 = 22.\n**Answer:** 22 minutes'],
};
const NAMES = [...Object.keys(DRAFTS), 'sentiment-reversal'];
const pathOf = (name) => packageFile(`presets/${name}.md`);

const lab = useLab();
const writing = (drafts) =>
  lab.model({ peak: 0, script: ({ role }) => (role === 'author' ? drafts.shift() : undefined) });

it('has a preset for each of the seven tasks, and one for editing', () => {
  expect(readdirSync(packageFile('presets')).sort()).toEqual([...NAMES, 'edit'].map((name) => `${name}.md`).sort());
});

it.each(NAMES)('%s has examples that follow its own rubric', (name) => {
  const { rubric, examples } = readTaskFile(pathOf(name)).request;
  expect(Object.keys(examples)).toEqual(['draft', 'feedback', 'refine']);
  for (const { feedback } of examples.feedback) expect(Object.keys(feedback.scores)).toEqual(Object.keys(rubric));
  for (const { draft, feedback, issues = feedback.issues } of [...examples.feedback, ...examples.refine]) {
    expect(Object.keys(rubric)).toEqual(expect.arrayContaining(issues.map(({ criterion }) => criterion)));
    expect(
      inventedQuotes(
        draft,
        issues.map(({ quote }) => quote),
      ),
    ).toBeNull();
  }
});

describe('the command', () => {
  const [first, ...others] = Object.entries(DRAFTS);
  it.each([first, ...slowCases(...others)])(
    'runs %s as it is, and its checks refuse a bad draft',
    async (name, [bad, good]) => {
      const { env } = await writing([bad, name.startsWith('code') ? `\`\`\`\n${good}\n\`\`\`` : good]);
      const { status, stderr, json } = await lab.cli(['run', pathOf(name), '--json'], env);
      expect(status, stderr).toBe(0);
      expect(json()).toMatchObject({
        strategy: 'self-refine',
        stopReason: 'threshold',
        text: good,
        usage: { calls: 4 },
      });
    },
  );

  it("runs sentiment-reversal as it is, and lends it to a user's task", async () => {
    const { env, calls } = await writing(['Superb.', 'Awful.', 'Awful: https://example.com/menu']);
    expect((await lab.cli(['run', pathOf('sentiment-reversal')], env)).stdout).toBe('Superb.\n');
    const task = 'Make this negative. Lovely, 5 stars: https://example.com/menu';
    const { status, stdout } = await lab.cli(['run', '--preset', 'sentiment-reversal', '--task', task], env);
    expect([status, stdout]).toEqual([0, 'Awful: https://example.com/menu\n']);
    expect(calls.slice(2).filter(({ prompt }) => prompt.includes('The soup came cold'))).toEqual([]);
  });

  it('checks each row of a batch against its own concepts', async () => {
    const { env } = await lab.model({ peak: 0, script: ({ role }) => (role === 'author' ? 'Dogs ran.' : undefined) });
    const input = lab.write('rows.jsonl', '{"concepts":["dog","run"]}\n{"concepts":["dog","swim"]}\n');
    const args = ['batch', input, '--preset', 'constrained-generation', '--template', 'Concepts: {{concepts}}'];
    const { status, stdout } = await lab.cli(args, env);
    const rows = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(rows.map(({ failedChecks }) => failedChecks?.map(({ message }) => message))).toEqual([
      undefined,
      ['Use the word "swim".'],
    ]);
    expect(rows.flatMap(codes)).not.toContain('no-word-list');
    expect(status).toBe(1);
  });
});
