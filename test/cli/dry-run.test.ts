import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TASK, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();
lab.write('rows.csv', 'task\nOne\nTwo\n');
lab.write('checked.md', `---\nchecks: { commands: [lint] }\n---\n${TASK}`);
lab.write('plain-file', '');
mkdirSync(join(lab.folder, 'empty'));
symlinkSync('gone', join(lab.folder, 'broken-link'));
const RUN = ['run', '--task', TASK, '--strategy', 'single'];
const BATCH = ['batch', 'rows.csv', '--strategy', 'single'];

describe('a dry run', () => {
  async function expectSameRefusal(args, cause, env) {
    const real = await lab.cli(args, env);
    expect(real).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    expect(await lab.cli([...args, '--dry-run'], env)).toMatchObject({ status: 2, stdout: '', stderr: real.stderr });
  }

  test.each([
    [[...BATCH, '--concurrency', '501'], 'concurrency'],
    [[...BATCH, '--pilot', '0'], 'pilot'],
    [[...BATCH, '--id', 'a/b'], 'cannot be an id'],
    [[...BATCH, '--out', 'rows.csv'], 'would overwrite the input'],
    [['compare', 'rows.csv', '--strategies', 'single,improve', '--concurrency', '0'], 'concurrency'],
    [[...RUN, '--id', 'a/b'], 'cannot be an id'],
    [['run', 'checked.md'], 'No command is named "lint"'],
    [['reason', '--task', TASK, '--verifier', 'oracle'], 'oracle'],
    [['debug', '--test', 'true', '--path', 'absent'], 'not a folder'],
    [['debug', '--test', 'true', '--path', 'empty'], 'holds no file'],
    [['debug', '--test', 'true', '--test-timeout', 'soon'], '--test-timeout'],
  ])('refuses %j as the real command does', async (args, cause) => {
    const model = await lab.model();
    await expectSameRefusal(args, cause, model.env);
    expect(model.calls).toEqual([]);
  });

  slowTest('refuses an id that other input has taken, and accepts the same input', async () => {
    const { env } = await lab.model();
    expect((await lab.cli([...RUN, '--id', 'taken'], env)).status).toBe(0);
    await expectSameRefusal([...RUN, '--id', 'taken', '--seed', '7'], 'other input (seed)', env);
    await expectSameRefusal([...BATCH, '--id', 'taken'], 'taken by a run', env);
    expect((await lab.cli([...RUN, '--id', 'taken', '--dry-run'], env)).status).toBe(0);
  });

  test('forecasts without a key, and says that the key is missing', async () => {
    const { status, stderr } = await lab.cli([...BATCH, '--model', 'gpt-4o', '--dry-run']);
    expect([status, stderr]).toEqual([0, expect.stringMatching(/^warning: It cannot start yet.*OPENAI_API_KEY.*\n$/)]);
  });
});

describe('an --out that cannot be written', () => {
  test.each([
    [BATCH, 'plain-file/out.csv', 'plain-file is not a folder'],
    [BATCH, 'broken-link/out.csv', 'broken-link is not a folder'],
    [BATCH, 'broken-link', 'broken-link is not a folder'],
    [BATCH, `new/${'n'.repeat(250)}.csv`, 'name too long'],
    [RUN, 'plain-file/a/out.md', 'a file stands where a folder is needed'],
  ])('is refused before any call, and nothing is left behind (%#)', async (args, out, cause) => {
    const model = await lab.model();
    const before = readdirSync(lab.folder);
    const { status, stderr } = await lab.cli([...args, '--out', out], model.env);
    expect([status, stderr]).toEqual([2, expect.stringMatching(`cannot be written: .*${cause}`)]);
    expect([model.calls, readdirSync(lab.folder)]).toEqual([[], before]);
  });

  test.each([
    ['a batch', BATCH, 'late-1', 'out.csv', ['--out', 'saved.csv']],
    ...slowCases(
      ['a folder', BATCH, 'late-2', 'out', ['--out', 'saved.jsonl']],
      ['a run', RUN, 'late-3', 'out.md', ['--out', 'saved.md']],
    ),
  ])('is named with its cause if it breaks under %s, whose results can be had', async (_, args, id, name, again) => {
    const model = await lab.model(() => {
      rmSync(join(lab.folder, id), { recursive: true, force: true });
      lab.write(id, '');
      return 'Closed on Friday.';
    });
    const { status, stderr } = await lab.cli([...args, '--id', id, '--out', `${id}/${name}`], model.env);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(`a file stands where a folder is needed. The results are safe.*autoreason show ${id}`),
    ]);
    expect(stderr).not.toMatch(/EEXIST|ENOTDIR/);
    expect((await lab.cli(['show', id, ...again])).status).toBe(0);
    expect(readFileSync(join(lab.folder, again[1]), 'utf8')).toContain('Closed on Friday.');
  });
});
