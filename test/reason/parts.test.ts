import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SILENT_PASS } from '../../src/core/checks/verification.js';
import { readReply } from '../../src/core/replies/forms.js';
import { readStep } from '../../src/core/replies/step.js';
import { citationsOf } from '../../src/strategies/reason/citations.js';
import { supportOf } from '../../src/tools/answers/support.js';
import { needsOf } from '../../src/tools/commands/shell.js';
import { applyHunks } from '../../src/tools/project/hunks.js';
import { readLooseDiff } from '../../src/tools/project/loose-diff.js';
import { editsOf, patchOf } from '../../src/tools/project/patch.js';
import { protectionOf } from '../../src/tools/project/protection.js';
import { listFiles } from '../../src/tools/project/snapshot.js';
import { fenced } from './support.js';

const passed = (block, evidence) => ({ hypothesis: '', block, evidence, status: 'SUCCESS' });
const isSupported = (answer, hops, verifier = 'python_interpreter') =>
  supportOf(answer, hops, 'She has 16 eggs.', verifier).status === 'SUCCESS';

function folderWith(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'autoreason-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

test.each([
  [`So.\n${fenced('py', 'print("""\nFINAL: 1\n""")')}`, { block: { info: 'py', text: 'print("""\nFINAL: 1\n""")' } }],
  [
    `So.\n${fenced('python', 'x')}\n${fenced('output', '2')}\n**FINAL:** 2`,
    { block: { info: 'python', text: 'x' }, final: '2' },
  ],
  ['{"hypothesis": "So.", "block": "x", "final": ""}', { block: { info: 'python', text: 'x' } }],
  [`So.\nFINAL: 1. One\n2. Two\n\n${fenced('math', 'x')}`, { final: `1. One\n2. Two\n\n${fenced('math', 'x')}` }],
  [`So.\nFINAL: 2\n${fenced('python', 'x')}\nIt prints 2.`, { block: { info: 'python', text: 'x' }, final: '2' }],
])('reads the step %j', (reply, step) => {
  expect(readStep(reply, { languages: ['python'] })).toEqual({ value: { hypothesis: 'So.', ...step } });
});

test.each([
  ['$70,000', 'print(profit)', '70000.0', true],
  ['0.33', 'print(1 / 3)', '0.3333333333333333', true],
  ['97 is prime', 'assert is_prime(97)', 'Tried 8 divisors.', true],
  ['18 dollars for 16 eggs', 'print(income)', '18', true],
  ['x = -3', 'print(x)', 'x=-3', true],
  ['18', 'assert (16 - 3 - 4) * 2 == 18', SILENT_PASS, true],
  ['18', 'assert income == 18, "no"\nprint("Left:", left)', 'Left: 9', false],
  ['18', 'assert.strictEqual(income, 18);\nconsole.log(left)', '9', false],
  ['25%', 'print(share)', '0.25', true],
  ['33.3%', 'print(share)', '0.3333333333333333', true],
  ['3/4', 'print(share)', '0.75', true],
  ['3/4', 'print(share)', '3/4', true],
  ['$\\frac{3}{4}$ of $70{,}000$', 'print(share, whole)', '0.75 70000', true],
  ['0.00001', 'print(error)', '1E-5', true],
  ['.5', 'print(share)', '0.5', true],
  ['.5', 'print(share)', '0.7', false],
  ['0.2', 'print(f"{share:.2f} left")', '0.70 left', false],
  ['3.4', 'print(pair)', '(3,4)', false],
  ['25', 'print(share)', '0.25', false],
  ['3/5', 'print(share)', '0.75', false],
  ['18', 'assert 2 + 2 == 4', SILENT_PASS, false],
  ['23', 'assert x == 23 * 17\nprint(x)', '391', false],
  ['16 eggs', 'print(income)', 'Done.', false],
  ['18', 'print(x)', '180', false],
  ['5', 'print(x)', '-5', false],
  ['20', 'print(income)  # 20', 'Income: 18', false],
  ['12345678901234567891', 'print(x)', '12345678901234567890', false],
])('the answer %j, after %j printed %j, is supported: %s', (answer, block, evidence, expected) => {
  expect(isSupported(answer, [passed(block, evidence)])).toBe(expected);
});

test.each([
  ['The root of 2 is irrational', 'exact irrational_sqrt_two', SILENT_PASS, true],
  ['It sorts', 'def sort(items): return sorted(items)', SILENT_PASS, true],
  ['391', '391', 'Errors: 0', true],
  ['381', '391', 'The verifier returned true.', false],
  ['23', '17 * 23', '391', false],
])("the answer %j, after an operator's verifier took %j and said %j: %s", (answer, block, evidence, expected) => {
  expect(isSupported(answer, [passed(block, evidence)], 'checker')).toBe(expected);
});

test.each([
  ['a refused answer', [{ status: 'INCONCLUSIVE', evidence: 'The answer is refused.' }], true],
  ['another result', [passed('print(left)', '9')], false],
  ['a check that does nothing', [passed('# Done.', SILENT_PASS)], true],
  ['a failure and another result', [{ block: '1/0', evidence: '', status: 'FAILED' }, passed('print(x)', '9')], false],
])('a printed result, followed by %s, supports its answer', (_, later, expected) => {
  expect(isSupported('18', [passed('print(income)', '18'), ...later])).toBe(expected);
});

test.each([
  ['By 15%: “sales rose by 15 percent.”', 'SUCCESS'],
  ['"Sales rose by 1"', 'FAILED'],
  ['"Sales rose by 15 percent" [other.md]', 'FAILED'],
  ['"sales fell last year"', 'FAILED'],
  ['By 50%: "Sales rose by 15 percent"', 'INCONCLUSIVE'],
  ['They fell: "Sales"', 'INCONCLUSIVE'],
])("the answer %j, on a search tool's result, is %s", (answer, status) => {
  const evidence = JSON.stringify({ query: 'sales fell last year', hits: ['Sales rose\nby 15 percent in May.'] });
  const hops = [{ hypothesis: '', block: 'sales fell last year', evidence, status: 'SUCCESS' }];
  expect(citationsOf(answer, hops, 'How did sales go?').status).toBe(status);
});

describe('patches', () => {
  test('git apply and editsOf both give the edited file, in a subfolder of a repository too', () => {
    const top = folderWith({ 'inner/keep': '' });
    execaSync('git', ['init', '--quiet'], { cwd: top });
    const content = fc
      .array(fc.constantFrom('a', 'é', '-- b', '++ b', '\n', '\n', '\r\n', ' '), { minLength: 1 })
      .map((parts) => parts.join(''));
    const name = fc.constantFrom('a.py', 'my file.py', 'größe.js');
    fc.assert(
      fc.property(name, fc.option(content, { nil: undefined }), content, (file, before, after) => {
        fc.pre(before !== after);
        const path = join(top, 'inner', file);
        rmSync(path, { force: true });
        if (before !== undefined) writeFileSync(path, before);
        const patch = patchOf(new Map([[file, after]]), () => before);
        execaSync('git', ['apply'], { cwd: dirname(path), input: `${patch}\n` });
        expect([readFileSync(path, 'utf8'), editsOf(patch, () => before).get(file)]).toEqual([after, after]);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  test.each([
    ['a\r\nb\r\n', '@@ -9 +9 @@\n a\n-b\n+c\n', 'a\r\nc\r\n'],
    ['x\ny\nx\n', '@@ -3,1 +3,1 @@\n-x\n+z', 'x\ny\nz\n'],
    ['a\n\nb\n', '@@\na\n\n-b\n+c', 'a\n\nc\n'],
    ['', '@@ -0,0 +1 @@\n+new', 'new\n'],
  ])('a loose diff on %j', (before, diff, after) => {
    expect(applyHunks('f', before, readLooseDiff(diff, 'f').get('f'))).toBe(after);
  });
});

test('protects tests, their configuration and what the command runs, as the user widens and narrows that', () => {
  const files = {
    'package.json': '{"scripts": {"test": "sh ci/all.sh"}}',
    'ci/all.sh': 'eslint src && node ./verify.js',
  };
  const settings = { test: 'npm test', protect: ['src/api/**'], allow: ['tests/helper.py'] };
  const isProtected = protectionOf(settings, (name) => files[name], '/project');
  const closed = [
    'verify.js',
    'ci/all.sh',
    'a/b.test.ts',
    'conftest.py',
    'unittest/__init__.py',
    '.npmrc',
    'src/api/a.js',
  ];
  const open = ['src/contest.py', 'latest.js', 'src/verify.js', 'tests/helper.py'];
  expect([...closed, ...open].filter(isProtected)).toEqual(closed);
});

test('a snapshot follows the ignore rules of the whole repository, for tracked files too', async () => {
  const names = ['app/a.py', 'app/a.key', 'app/mine.txt', 'app/sub/.env', 'app/inner/b.py', 'scratch/c.py'];
  const top = folderWith({ ...Object.fromEntries(names.map((name) => [name, ''])), '.gitignore': '*.key\nscratch' });
  execaSync('git', ['init', '--quiet'], { cwd: top });
  execaSync('git', ['add', '--force', 'app/a.key'], { cwd: top });
  execaSync('git', ['init', '--quiet'], { cwd: join(top, 'app/inner') });
  writeFileSync(join(top, '.git/info/exclude'), 'mine.txt');
  expect(await listFiles(join(top, 'app'))).toEqual(['a.py', 'inner/b.py']);
  expect(await listFiles(join(top, 'scratch'))).toEqual(['c.py']);
});

test('a test command is shown the files that it names in full, but no .env', () => {
  const folder = folderWith({ '.env': '', 'check.js': '' });
  expect(needsOf(`node --env-file=${folder}/.env ${folder}/check.js`).readOnly).toEqual([`${folder}/check.js`]);
});

test('a function is the program, and not the longer example of its use', () => {
  const program = 'def is_even(n):\n    return n % 2 == 0';
  const example = 'for n in [0, 1, 2, 3, -4]:\n    print(f"{n} is even: {is_even(n)}")';
  const reply = `\`\`\`python\n${program}\n\`\`\`\nTest it like this:\n\`\`\`python\n${example}\n\`\`\``;
  expect(readReply(reply, { name: 'program', language: 'python' })).toEqual({ value: program });
});
