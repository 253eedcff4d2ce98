import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { readStep } from '../../src/core/replies/step.js';
import { applyHunks } from '../../src/tools/project/hunks.js';
import { readLooseDiff } from '../../src/tools/project/loose-diff.js';
import { editsOf, patchOf } from '../../src/tools/project/patch.js';
import { folderWith } from '../local/programs-support.js';
import { fenced } from '../reason/support.js';

describe("a hunk takes the file's own indent", () => {
  const indented = (rows, unit, shift = 0) => rows.map(([level, text]) => unit.repeat(level + shift) + text);
  const HEAD = [
    [0, 'class A:'],
    [1, 'def f(x):'],
  ];
  const OLD = [[2, 'return 1 / x']];
  const NEW = [
    [2, 'if x:'],
    [3, 'return 1 / x'],
    [2, 'return 0'],
    [1, 'def g():'],
    [2, 'pass'],
  ];
  const UNITS = ['\t', '  ', '    '];
  const cases = UNITS.flatMap((own) => UNITS.flatMap((given) => [-1, 0, 1].map((shift) => [own, given, shift])));

  test.each(cases)('a file in %j, and a hunk in %j that is %i levels out', (own, given, shift) => {
    const signed = (sign, rows) => indented(rows, given, shift).map((line) => sign + line);
    const lines = [...signed(' ', HEAD.slice(1)), ...signed('-', OLD), ...signed('+', NEW)];
    const fileOf = (body) => `${indented([...HEAD, ...body], own).join('\r\n')}\r\n`;
    expect(applyHunks('f', fileOf(OLD), [{ lines }])).toBe(fileOf(NEW));
  });

  test.each([
    ['no context', 'f:\n    a\n', '-a\n+if b:\n+    c', 'f:\n    if b:\n        c\n'],
    [
      'no context, and spaces for tabs',
      'f:\n\tg:\n\t\ta\n',
      '-    a\n+    b:\n+        c',
      'f:\n\tg:\n\t\tb:\n\t\t\tc\n',
    ],
    ['only context at the margin', 'f:\n\ta\n', ' f:\n+    b', 'f:\n\tb\n\ta\n'],
    ['no old lines', 'f:\n\ta\n', '@@ -2,0 +3 @@\n+    b', 'f:\n\ta\n\tb\n'],
    ['tabs copied, and spaces added', 'f:\n\ta\n', '-\ta\n+    b', 'f:\n\tb\n'],
    ['right context around a misplaced change', 'f:\n  a\n  b\n', ' f:\n   a\n-b\n+c', 'f:\n  a\n  c\n'],
    ['context that lacks its sign', 'f:\n    a\n', '@@\n    a\n+    b', 'f:\n    a\n    b\n'],
    ['a space after each sign', 'f:\n    a\n', '-     a\n+     b:\n+         c', 'f:\n    b:\n        c\n'],
    [
      'the stars of a comment',
      'f {\n\ta\n}\n',
      '-    a\n+    /*\n+     * b\n+     */',
      'f {\n\t/*\n\t * b\n\t */\n}\n',
    ],
    ['a fix that is a change of level', 'f:\n  g:\n    a\n', '-    a\n+  a', 'f:\n  g:\n  a\n'],
    ['a fix that is a tab for spaces', 'all:\n    cc\n', '-    cc\n+\tcc', 'all:\n\tcc\n'],
    ['a passage in spaces among tabs', 'f\n\ta\n\tb\n  c\n', '-  c\n+  d', 'f\n\ta\n\tb\n  d\n'],
  ])('with %s', (_, before, diff, after) => {
    expect(applyHunks('f', before, readLooseDiff(diff, 'f').get('f'))).toBe(after);
  });
});

describe('a reply with several blocks', () => {
  const languages = ['read', 'python', 'javascript', 'sh', 'diff', 'file'];
  const DIFF = '--- a/a.py\n+++ b/a.py\n@@\n-x = 1\n+x = 2';
  const QUOTE = fenced('python', 'x = 1');

  test.each([
    [[QUOTE, fenced('diff', DIFF)], DIFF],
    [[QUOTE, fenced('', DIFF), fenced('sh', 'pytest')], DIFF],
    [[fenced('go', 'x := 1'), fenced('', DIFF)], DIFF],
    [[QUOTE, fenced('file', 'a.py\nx = 2')], 'a.py\nx = 2'],
    [[QUOTE, fenced('read', 'b.py')], 'b.py'],
  ])('%j has its action taken', (blocks, text) => {
    expect(readStep(blocks.join('\nSo:\n'), { languages }).value.block.text).toBe(text);
  });

  test.each([
    [[fenced('diff', DIFF), fenced('diff', DIFF)], languages],
    [[QUOTE, QUOTE], languages],
    [[QUOTE, QUOTE, fenced('diff', DIFF)], ['python']],
  ])('%j is refused under %j', (blocks, languages) => {
    expect(readStep(blocks.join('\n'), { languages }).fault).toContain('2 fenced blocks');
  });
});

test('git apply and editsOf both delete files, empty ones too', () => {
  const files = { 'a/__init__.py': '', 'a/my old.py': 'x\ny', 'b.py': 'b\n', 'c.py': 'c\n', 'd d': '' };
  const edits = new Map([...Object.keys(files).map((name) => [name, null]), ['c.py', 'C\n']]);
  const folder = folderWith(files);
  const patch = patchOf(edits, (name) => files[name]);
  execaSync('git', ['apply'], { cwd: folder, input: `${patch}\n` });
  expect([readdirSync(folder), readFileSync(join(folder, 'c.py'), 'utf8')]).toEqual([['c.py'], 'C\n']);
  expect(editsOf(patch, (name) => files[name])).toEqual(edits);
});
