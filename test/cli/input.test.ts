import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { readTaskFile } from '../../src/config/task-file.js';
import { TASK, useLab } from '../support/lab.js';

const lab = useLab();
const file = (name, content) => {
  lab.write(name, content);
  return name;
};
const task = ['--task', TASK];

test.each([
  ['an empty task', ['run', '--task', ' '], /task is empty/],
  ['no task', ['run'], /task is empty/],
  ['a missing file', ['run', 'absent.md'], /absent\.md does not exist/],
  ['an unknown flag', ['run', '--judgs', '3'], /unknown option '--judgs'.*--judges/],
  ['a flag out of range', ['run', ...task, '--judges', '0'], /--judges: .*>=1/],
  ['an unknown strategy', ['run', ...task, '--strategy', 'best'], /no strategy "best".*self-refine/],
  ['an unknown config key', ['run', ...task, '--config', file('a.yaml', 'judgs: 3')], /a\.yaml: unknown key "judgs"/],
  [
    'a key in the config',
    ['run', ...task, '--config', file('b.yaml', 'providers: {x: {apiKeyEnv: sk-123}}')],
    /^(?!.*sk-123).*name of an environment variable/,
  ],
  [
    'broken front matter',
    ['run', file('c.md', '---\njudges: [\n---\nTask')],
    /front matter of c\.md is not valid YAML/,
  ],
  [
    'a text past the limit',
    ['run', ...task, '--draft', file('d.md', 'x'.repeat(200_001))],
    /The draft is 201 KB, past the limit of 200 KB.*--by-section/,
  ],
  ['an output that is an input', ['run', file('e.md', TASK), '--out', './e.md'], /would overwrite the input/],
  [
    'an output that is the reference of the task file',
    ['run', file('sourced.md', `---\nreference: ${file('facts.txt', 'Mine.')}\n---\n${TASK}`), '--out', 'facts.txt'],
    /would overwrite the input/,
  ],
  ['an id that is a path', ['run', ...task, '--id', '../up'], /cannot be an id/],
  ['a cost cap with no price', ['run', ...task, '--max-cost', '1'], /price of "m" is unknown/],
  [
    'a prompt with a strange slot',
    ['run', ...task, '--prompt', `critic=${file('f.txt', '{{drft}}')}`],
    /holds \{\{drft\}\}/,
  ],
  ['an unknown id', ['show', 'nobody'], /no run or batch "nobody"/],
  ['no model', ['run', ...task], /--model local/, { AUTOREASON_MODEL: '' }],
  [
    'a password in the address',
    ['run', ...task],
    /^(?!.*hunter2).*holds a user or a password/,
    { OPENAI_BASE_URL: 'http://me:hunter2@127.0.0.1:1/v1' },
  ],
  ['no key', ['run', ...task], /OPENAI_API_KEY is not set/, { OPENAI_BASE_URL: '' }],
])('%s exits 2 with one line, and starts nothing', async (_, args, message, env = {}) => {
  const model = await lab.model();
  const { status, stdout, stderr } = await lab.cli(args, { ...model.env, AUTOREASON_MODEL: 'm', ...env });
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
  expect([model.calls, existsSync(lab.home)]).toEqual([[], false]);
});

test('a task file reads the same with a BOM, CRLF, UTF-16 or Windows-1252', () => {
  const content =
    '---\nmax-passes: 2\nscope:\n  facts: [It costs €5]\n---\nDescribe the café’s “special”.\nBe exact.\n';
  const windows = content.replaceAll('\n', '\r\n');
  const forms = [content, `\ufeff${windows}`, iconv.encode(windows, 'utf-16'), iconv.encode(windows, 'windows-1252')];
  for (const [index, bytes] of forms.entries()) {
    expect(readTaskFile(lab.write(`form-${index}.md`, bytes)).request).toEqual({
      task: 'Describe the café’s “special”.\nBe exact.',
      maxPasses: 2,
      scope: { facts: ['It costs €5'] },
    });
  }
  const ruled = '---\n\nA task between two rules.\n\n---\nMore.';
  expect(readTaskFile(lab.write('ruled.md', ruled)).request.task).toBe(ruled);
});

test('a dry run forecasts, and calls nothing', async () => {
  const model = await lab.model();
  const forecast = (
    await lab.cli(['run', ...task, '--model', 'gpt-4o', '--judges', '7', '--dry-run', '--json'], model.env)
  ).json();
  expect([forecast.least.calls, forecast.likely.calls, forecast.most.calls]).toEqual([21, 121, 251]);
  expect(forecast.most.cost).toBeCloseTo((forecast.most.inputTokens * 2.5 + forecast.most.outputTokens * 10) / 1e6);
  expect([model.calls, existsSync(lab.home)]).toEqual([[], false]);
});

test('flags outrank the task file, which outranks the config; and standard output is the result alone', async () => {
  const model = await lab.model();
  const config = file('layers.yaml', 'temperature: 0.1\njudgeTemperature: 0.1\nmaxTokens: 111\njudges: 1');
  const input = `---\njudge_temperature: 0.2\nmaxTokens: 222\nmaxPasses: 1\n---\n${TASK}`;
  const args = ['run', '-', '--config', config, '--max-tokens', '333', '--id', 'layers'];
  const first = await lab.cli(args, model.env, input);
  expect([first.status, first.stdout]).toEqual([0, 'Simulated draft 1. A script wrote this, and no model.\n']);
  expect(first.stderr).toMatch(
    /http:\/\/127\.0\.0\.1:\d+\/namespaces\/autoreason\/workflows\/layers[\s\S]*pass 1: B wins/,
  );
  expect(model.calls.map(({ body }) => `${body.temperature} ${body.max_tokens}`)).toEqual([
    ...Array(4).fill('0.1 333'),
    '0.2 333',
  ]);

  // With the server down, the same command prints the stored result, and the same id with other input is refused.
  await lab.cli(['server', 'stop']);
  expect((await lab.cli([...args, '--out', 'out/result.md'], model.env, input)).status).toBe(0);
  expect(readFileSync(join(lab.folder, 'out/result.md'), 'utf8')).toBe(first.stdout);
  const other = await lab.cli([...args, '--seed', '1'], model.env, input);
  expect([other.status, other.stderr]).toEqual([2, expect.stringContaining('other input (seed)')]);
  expect((await lab.cli(['show', 'layers'])).stdout).toBe(first.stdout);
  expect((await lab.cli(['show', 'layers', '--pass', '1'])).stdout).toMatch(
    /Critique[\s\S]*Candidate B \(winner\)[\s\S]*Judge 1: saw/,
  );
  expect((await lab.cli(['export', 'layers'])).json()).toMatchObject({ format: 1, calls: { length: 5 } });
  expect([(await lab.cli(['server', 'status', '--json'])).json(), model.calls.length]).toEqual([{ running: false }, 5]);
});

test("--out may be a task file's own draft, which is then refined in place", async () => {
  const model = await lab.model();
  const taskFile = file('in-place.md', `---\ndraft: ${file('own.txt', 'Mine.')}\n---\n${TASK}`);
  const args = ['run', taskFile, '--strategy', 'improve', '--max-passes', '1', '--out', 'own.txt'];
  expect((await lab.cli(args, model.env)).status).toBe(0);
  expect(readFileSync(join(lab.folder, 'own.txt'), 'utf8')).toContain('Simulated draft');
});

test('--encoding overrules the guess for every file that is not UTF-8, and a guess is named', async () => {
  const model = await lab.model();
  const env = { ...model.env, AUTOREASON_MODEL: 'm' };
  const [polish, draft] = ['Proszę opisać łódź', 'Łódź jest żółta'];
  const legacy = (name, text) => file(name, iconv.encode(text, 'cp852'));
  const args = ['--draft', legacy('draft.txt', draft), '--max-passes', '1', '--encoding', 'cp852'];
  const given = await lab.cli(['run', file('modern.md', polish), ...args], env);
  expect([given.status, given.stderr]).toEqual([0, expect.not.stringContaining('guessed')]);
  expect(JSON.stringify(model.calls[0])).toMatch(new RegExp(`${polish}.*${draft}`));

  const guessed = await lab.cli(['reason', file('old.md', iconv.encode(polish, 'win1250')), '--dry-run'], env);
  expect(guessed.stderr).toMatch(/Windows-1250 for old\.md.*--encoding/);
});

test('a batch warns once of a guessed table, and the warning for a config offers no flag', async () => {
  const model = await lab.model();
  const table = file('old.csv', iconv.encode('task\r\nProszę opisać łódź\r\n', 'win1250'));
  const config = file('old.yaml', iconv.encode('# The café’s settings\nmodel: m\n', 'win1252'));
  const { stdout, stderr } = await lab.cli(['batch', table, '--config', config, '--dry-run'], model.env);
  expect(stdout).toContain('Proszę opisać łódź');
  expect(stderr.match(/guessed.*/g).sort()).toEqual([
    expect.stringMatching(/Windows-1250 for old\.csv.*--encoding/),
    expect.stringMatching(/Windows-1252 for .*old\.yaml\. If that is wrong, save the text as UTF-8\.$/),
  ]);
});
