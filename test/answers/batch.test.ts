import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { fenced } from '../reason/support.js';
import { useLab } from '../support/lab.js';
import { slowCases } from '../support/slow.js';

const lab = useLab();
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test.each([10, ...slowCases(100)])(
  'of %i verified answers a tenth are wrong: the batch says so, and they can be kept out of training data',
  async (count) => {
    const numbers = Array.from({ length: count }, (_, index) => index + 1);
    lab.write(
      `sums-${count}.csv`,
      `task,answer\n${numbers.map((n) => `Add 7000 to ${n}.,"7,${String(n).padStart(3, '0')}"`).join('\n')}`,
    );
    const model = await lab.model(({ prompt }) => {
      const n = Number(/to (\d+)\./.exec(prompt)[1]);
      const sum = 7000 + n + (n % 10 === 0 ? 1 : 0);
      return `It is a sum.\n${fenced('python', `print(${sum})`)}\nFINAL: ${sum}`;
    });
    const id = `sums-${count}`;
    const { stdout, stderr } = await lab.cli(['batch', `${id}.csv`, '--strategy', 'reason', '--id', id], model.env);
    expect(stderr).toContain(`${count * 0.9} of ${count} match their known answer.`);
    expect(linesOf(stdout).map(({ correct }) => correct)).toEqual(numbers.map((n) => n % 10 !== 0));
    expect(model.calls.filter(({ prompt }) => /7,\d{3}/.test(prompt))).toEqual([]);
    const exported = await lab.cli(['export', id, '--format', 'chat', '--correct-only']);
    expect([linesOf(exported.stdout).length, exported.stderr]).toEqual([
      count * 0.9,
      expect.stringContaining('gave none: the result does not match'),
    ]);
  },
);

test('any strategy is marked against a named column; what cannot be read is wrong, and a rejected row is not trained on', async () => {
  const replies = {
    one: 'So it is $\\frac{1}{2}$.',
    two: 'It is 3.',
    three: 'Who can say what it may come to?',
    four: '4',
  };
  const model = await lab.model(({ prompt }) => `<document>${replies[/Say (\w+)/.exec(prompt)[1]]}</document>`);
  const input = Object.keys(replies).map((name, index) => ({
    task: `Say ${name}.`,
    Key: ['0.5', '2', '3', ''][index],
  }));
  const client = lab.client(model.env);
  const request = { input, strategy: 'single', answerColumn: 'Key' };
  const batch = await client.startBatch(request, { out: join(lab.folder, 'marked.csv') });
  expect((await batch.result()).score).toEqual({ correct: 1, marked: 3, undecided: 1 });
  const rows = parse(readFileSync(join(lab.folder, 'marked.csv')), { columns: true });
  expect(rows.map(({ correct }) => correct)).toEqual(['true', 'false', 'false', '']);
  expect(rows[2].problems).toContain('It cannot be told');

  await (await client.get(rows[0].run_id)).accept({ by: 'Reviewer', text: 'One half.' });
  await (await client.get(rows[1].run_id)).reject({ by: 'Reviewer' });
  const { stdout, stderr } = await lab.cli(['export', batch.id, '--format', 'openai-dpo']);
  expect(linesOf(stdout).map(({ preferred_output: [{ content }] }) => content)).toEqual(['One half.']);
  expect(stderr).toContain('1 run gave none: the result was rejected in review.');

  await expect(client.startBatch({ ...request, template: '{{task}} {{key}}' })).rejects.toThrow(
    /would see the known answers/,
  );
  await expect(client.startBatch({ ...request, answerColumn: 'Truth' })).rejects.toThrow(/no column "truth"/);
});
