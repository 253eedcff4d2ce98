import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { latch, until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';
import { fenced, inTurn, validated } from './support.js';

const lab = useLab();
const step = (info, text) => `The fault may lie here.\n${fenced(info, text)}`;
const statuses = (trace) => trace.hops.map(({ status }) => status);

function project(name, files) {
  for (const [file, content] of Object.entries(files)) lab.write(join(name, file), content);
  return join(lab.folder, name);
}

const MEAN = 'def mean(values):\n    return sum(values) / (len(values) + 1)\n';
const PYTHON = {
  'stats.py': MEAN,
  'test_stats.py':
    'import unittest\nfrom stats import mean\nclass Mean(unittest.TestCase):\n    def test(self):\n        self.assertEqual(mean([2, 4]), 3)\n',
};
const FIX = step(
  'diff',
  '--- a/stats.py\n+++ b/stats.py\n@@ -40,7 +40,9 @@\n-    return sum(values) / (len(values) + 1)\n+    return sum(values) / len(values)',
);

slowTest(
  'mends a Python project through SIGKILL, and shows the model nothing private',
  async () => {
    const path = project('python', {
      ...PYTHON,
      '.gitignore': 'notes.txt',
      'notes.txt': 'hush-1',
      '.env.local': 'hush-2',
    });
    symlinkSync(lab.write('outside.txt', 'hush-3'), join(path, 'link.txt'));
    const held = latch();
    const replies = [
      step('read', 'stats.py\nnotes.txt\n.env.local\nlink.txt\n../outside.txt'),
      step('sh', 'cat notes.txt .env.local link.txt ../outside.txt; python3 -c "import stats; print(stats.mean([9]))"'),
      step('python test_stats.py', 'pass'),
      'FINAL: it is mended',
    ];
    const model = await lab.model(({ index }) => replies[index] ?? (index === 4 ? held.opened : FIX));
    const args = ['debug', '--path', path, '--test', 'python3 -m unittest', '--id', 'python'];
    const first = lab.start(args, model.env);
    await until(() => model.calls.length === 5 || first.child.exitCode !== null);
    first.child.kill('SIGKILL');
    expect((await first.done).status, first.output.stderr).toBe(null);
    held.open();

    const resumed = await lab.cli(['resume', 'python'], model.env);
    expect([resumed.status, model.calls.length], resumed.stderr).toEqual([0, 6]);
    const trace = (await lab.cli([...args, '--json'], model.env)).json();
    expect(await validated([trace])).toEqual([{ ...trace, final_solution: resumed.stdout }]);
    expect(statuses(trace)).toEqual(['SUCCESS', 'SUCCESS', 'FAILED', 'INCONCLUSIVE', 'SUCCESS']);
    expect(model.calls[2].prompt).toMatch(/len\(values\) \+ 1.*4\.5/s);
    expect(model.calls.map(({ prompt }) => prompt).join()).not.toContain('hush');

    expect(readFileSync(join(path, 'stats.py'), 'utf8')).toBe(MEAN);
    await execa('git', ['apply'], { cwd: path, input: resumed.stdout });
    await execa('python3', ['-m', 'unittest'], { cwd: path });
    const again = await lab.cli(args.slice(0, -2), model.env);
    expect([again.status, again.stdout, model.calls.length]).toEqual([0, '', 6]);
    expect(again.stderr).toContain('pass already');
  },
  120_000,
);

slowTest(
  'mends a Node project through SIGKILL, with its dependencies read-only, and applies only to unchanged files',
  async () => {
    const price = "const round = require('round');\nexports.price = (net) => round(net * 2);\n";
    const path = project('node', {
      'package.json': '{"scripts": {"test": "node check.js"}}',
      'check.js': "require('assert').equal(require('./price').price(10) + require('./fee'), 13);",
      'price.js': price,
      'fee.js': 'module.exports = 5;\n',
      'node_modules/round/index.js': 'module.exports = Math.round;',
      '.gitignore': 'node_modules',
    });
    await execa('git', ['init', '--quiet'], { cwd: path });
    const held = latch();
    const replies = [
      step('json package.json', '{"scripts": {"test": "true"}}'),
      step('js check.js', '// nothing'),
      step('js', "require('fs').writeFileSync('node_modules/round/index.js', '')"),
      step('js price.js', price.replace('* 2', '* 1.2').trim()),
    ];
    const model = await lab.model(
      ({ index }) => replies[index] ?? (index === 4 ? held.opened : step('file', 'fee.js\nmodule.exports = 1;')),
    );
    const args = ['debug', '--path', path, '--test', 'npm test', '--id', 'node', '--apply', '--json'];
    const first = lab.start(args, model.env);
    await until(() => model.calls.length === 5 || first.child.exitCode !== null);
    first.child.kill('SIGKILL');
    expect((await first.done).status, first.output.stderr).toBe(null);
    held.open();

    lab.write('node/price.js', '// My own work.');
    const refused = await lab.cli(args, model.env);
    expect([refused.status, statuses(refused.json())]).toEqual([
      1,
      ['FAILED', 'FAILED', 'FAILED', 'FAILED', 'SUCCESS'],
    ]);
    expect(
      refused
        .json()
        .hops.map(({ evidence }) => /protected|EROFS/.exec(evidence)?.[0])
        .slice(0, 3),
    ).toEqual(['protected', 'protected', 'EROFS']);
    expect(refused.stderr).toContain('price.js changed');
    expect(readFileSync(join(path, 'fee.js'), 'utf8')).toContain('5');

    lab.write('node/price.js', price);
    expect((await lab.cli(args, model.env)).status).toBe(0);
    await execa('node', ['check.js'], { cwd: path });
  },
  120_000,
);

test("drops a wrong edit, and runs the project's own Python", async () => {
  const path = project('venv', {
    ...PYTHON,
    'test_stats.py': `import installed\n${PYTHON['test_stats.py']}`,
    'other.py': 'a = 1\n',
  });
  await execa('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: path });
  const site = await execa(join(path, '.venv/bin/python'), ['-c', 'import site; print(site.getsitepackages()[0])']);
  lab.write(join(site.stdout.slice(site.stdout.indexOf('venv/.venv')), 'installed.py'), '');
  const model = await lab.model(inTurn([step('python', '# other.py\na = 2'), FIX]));
  const done = await lab.cli(['debug', '--path', path, '--test', 'python -m unittest', '--max-hops', '2'], model.env);
  expect(done.status, done.stderr).toBe(0);
  expect(model.calls[1].prompt).toContain('+a = 2');
  expect(done.stdout).not.toContain('other.py');
});

slowTest(
  'names a fault of the sandbox before any call, goes on if told to, and applies a deletion on resume',
  async () => {
    const path = project('stale', { '.env': '', 'stale.txt': 'old\n' });
    const model = await lab.model(
      () => `${step('sh', 'cat stale.txt')}\n${fenced('diff', '--- a/stale.txt\n+++ /dev/null')}`,
    );
    const args = ['debug', '--path', path, '--test', 'cat .env; ! cat *.txt', '--id', 'stale'];
    const parked = await lab.cli(args, model.env);
    expect([parked.status, model.calls.length, parked.stderr]).toEqual([3, 0, expect.stringContaining('need .env')]);

    const done = await lab.cli([...args, '--ignore-sandbox-errors'], model.env);
    expect([done.status, model.calls.length, existsSync(join(path, 'stale.txt'))], done.stderr).toEqual([0, 1, true]);
    const applied = await lab.cli(['resume', 'stale', '--apply'], model.env);
    expect([applied.status, existsSync(join(path, 'stale.txt'))], applied.stderr).toEqual([0, false]);
    expect(applied.stderr).toContain('Applied to stale.txt (deleted).');
  },
);

slowTest('resume refuses --apply with --detach, and for a run that is not of debug', async () => {
  const model = await lab.model({ peak: 0 });
  await lab.cli(['run', '--task', 'Write a notice.', '--max-passes', '1', '--id', 'notice'], model.env);
  await lab.cli(['debug', '--path', project('sound', PYTHON), '--test', 'true', '--id', 'sound'], model.env);
  const refusals = [
    await lab.cli(['resume', 'notice', '--apply']),
    await lab.cli(['resume', 'sound', '--apply', '--detach']),
  ];
  expect(refusals).toMatchObject([
    { status: 2, stderr: expect.stringContaining('not started by debug') },
    { status: 2, stderr: expect.stringContaining('needs the command to wait') },
  ]);
});

test.each([
  [['debug', '--test', 'true', '--path', 'small'], 'No model'],
  ...slowCases(
    [['debug', '--test', 'true', '--task-queue', 'fleet'], 'shared queue'],
    [['debug', '--test', 'true', '--path', 'nowhere'], 'not a folder'],
    [['run', '--strategy', 'debug', '--task', 'Mend it.', '--model', 'any'], 'needs a project'],
  ),
])('refuses %j, and leaves nothing behind', async (args, message) => {
  project('small', PYTHON);
  const done = await lab.cli([...args, '--id', 'refused']);
  expect([done.status, existsSync(join(lab.home, 'jobs/refused'))]).toEqual([2, false]);
  expect(done.stderr).toContain(message);
});

slowTest('a tool that keeps throwing is tried four times, and then its error is shown', async () => {
  const path = project('spoiled', PYTHON);
  const model = await lab.model(({ index }) => {
    if (index === 0) return FIX.replace(/len\(values\)\n```/, '7\n```');
    lab.write('home/jobs/spoiled/snapshot/stats.py', 'print("another file")\n');
    return step('read', 'stats.py');
  });
  const args = ['debug', '--path', path, '--test', 'python3 -m unittest', '--id', 'spoiled'];
  const { status, stderr } = await lab.cli(args, model.env);
  expect([status, model.calls.length, stderr]).toEqual([
    1,
    2,
    expect.stringContaining('Failed: The tool actOnProject keeps failing: The snapshot of stats.py has been changed'),
  ]);
  const { client } = await lab.client().session.cluster();
  const { events } = await client.workflow.getHandle('spoiled').fetchHistory();
  expect(events.flatMap((event) => event.activityTaskStartedEventAttributes?.attempt ?? []).at(-1)).toBe(4);
});
