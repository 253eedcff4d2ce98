import { createTwoFilesPatch } from 'diff';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyHunks, inFormOf } from '../../src/tools/project/hunks.js';
import { readLooseDiff } from '../../src/tools/project/loose-diff.js';
import { folderWith } from '../local/programs-support.js';

const BOM = '\ufeff';
const applied = (before, diff) => applyHunks('f', before, readLooseDiff(diff, 'f').get('f'));
const TWINS = 'def a():\n    return 0\ndef b():\n    return 0\n';
const TABS = 'def f():\n\tx = 1\n';
const YAML = '+  a:\n+    b: 2\n+"""';
const WITH_YAML = `${TABS}\ts = """\n  a:\n    b: 2\n"""\n`;

test.each([
  [
    'a later change',
    TWINS,
    '@@ -1 +1,4 @@\n+x\n+y\n+z\n def a():\n@@ -4 +7 @@\n-    return 0\n+    return 1',
    `x\ny\nz\n${TWINS.replace(/0\n$/, '1\n')}`,
  ],
  [
    'wrong counts',
    TWINS,
    '@@ -1,9 +1,9 @@\n+x\n+y\n+z\n def a():\n@@ -4,9 +7,9 @@\n-return 0\n+return 1',
    `x\ny\nz\n${TWINS.replace(/0\n$/, '1\n')}`,
  ],
  ['a later insertion', 'a\nb\nc\nd\ne\n', '@@ -1,0 +2,2 @@\n+X\n+Y\n@@ -4,0 +7,1 @@\n+Z', 'a\nX\nY\nb\nc\nd\nZ\ne\n'],
  ['hunks out of order', 'a\nb\nc\n', '@@ -2,0 +4 @@\n+Y\n@@ -1,0 +2 @@\n+X', 'a\nX\nb\nY\nc\n'],
  ['text that an earlier hunk added', 'a\nb\nc\nx\n', '@@ -1,0 +2 @@\n+x\n@@ -2 +3 @@\n-x\n+y', 'a\nx\nb\nc\ny\n'],
  ['no final newline', 'a\nb', '@@ -2,0 +3 @@\n+c', 'a\nb\nc'],
  ['no final newline or header', 'a\nb', '+c', 'a\nb\nc'],
  ['no final CRLF', 'a\r\nb', '@@ -2 +2,2 @@\n b\n+c', 'a\r\nb\r\nc'],
  ['a line above a BOM', `${BOM}a\n`, '@@ -1 +1,2 @@\n+z\n a', `${BOM}z\na\n`],
  ['a line that has a BOM', `${BOM}a\n`, '@@ -1 +1 @@\n-a\n+b', `${BOM}b\n`],
  ['a BOM that is copied', `${BOM}a\n`, `@@ -1 +1 @@\n-${BOM}a\n+b`, `${BOM}b\n`],
  ['a BOM as the only change', `${BOM}a\n`, `-${BOM}a\n+a`, 'a\n'],
  ['a string among tabs', TABS, ` \tx = 1\n+\ts = """\n${YAML}`, WITH_YAML],
  ['a string, and spaces for tabs', TABS, `     x = 1\n+    s = """\n${YAML}`, WITH_YAML],
  ['a docstring', TABS, ' def f():\n+    """A.\n+    B."""', 'def f():\n\t"""A.\n\tB."""\n\tx = 1\n'],
  ['a line in a template', 'f {\n\ts = `\na:\n`\n}\n', ' a:\n+  b', 'f {\n\ts = `\na:\n  b\n`\n}\n'],
  ['a here-document', 'f\n\ta\n', ' \ta\n+\tcat <<END\n+  b\n+END', 'f\n\ta\n\tcat <<END\n  b\nEND\n'],
])('a diff with %s', (_, before, diff, after) => {
  expect(applied(before, diff)).toBe(after);
});

test.each([
  ['--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+new', 'exists already'],
  ['diff --git a/e b/f\nrename from e\nrename to f', 'cannot rename'],
])('%j is refused', (diff, message) => {
  expect(() => applied('old\n', diff)).toThrow(message);
});

test('a whole file keeps its line ends and its BOM', () => {
  expect(inFormOf(`${BOM}a\r\n`, 'b\nc')).toBe(`${BOM}b\r\nc\r\n`);
});

/** Old and new files of few distinct lines, so that most hunks fit in several places. */
const pairs = fc
  .record({
    unit: fc.constantFrom('\t', '  ', '    '),
    end: fc.constantFrom('\n', '\r\n'),
    bom: fc.constantFrom('', '', BOM),
    isEnded: fc.tuple(fc.boolean(), fc.boolean()),
    rows: fc.array(
      fc.tuple(
        fc.constantFrom('both', 'both', 'both', 'both', 0, 1),
        fc.nat(2),
        fc.constantFrom('a', 'a', 'a ', 'b:', '', '"""', '-- x', '++ y', '@@ -1 +1 @@', '\\ c'),
      ),
      { maxLength: 30, size: 'max' },
    ),
  })
  .map(({ unit, end, bom, isEnded, rows }) =>
    [0, 1].map((side) => {
      const lines = rows.flatMap(([where, level, text]) =>
        [side, 'both'].includes(where) ? unit.repeat(level) + text : [],
      );
      const text = lines.join(end);
      return text && bom + text + (isEnded[side] ? end : '');
    }),
  )
  .filter(([before, after]) => before !== after);

test('a diff that the diff package made gives exactly the new file', () => {
  fc.assert(
    fc.property(pairs, fc.nat(3), ([before, after], context) => {
      expect(applied(before, createTwoFilesPatch('f', 'f', before, after, '', '', { context }))).toBe(after);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a diff that git made of many files gives exactly the new ones', () => {
  const samples = fc.sample(pairs, { seed: 2, numRuns: 60 });
  const files = samples.flatMap(([before, after], at) => [
    [`a/${at}`, before],
    [`b/${at}`, after],
  ]);
  const cwd = folderWith(Object.fromEntries(files));
  for (const context of [0, 3]) {
    const args = [
      '-c',
      'core.autocrlf=false',
      'diff',
      '--no-index',
      '--no-prefix',
      '--no-color',
      `-U${context}`,
      'a',
      'b',
    ];
    const diff = readLooseDiff(execaSync('git', args, { cwd, reject: false, stripFinalNewline: false }).stdout);
    const results = samples.map(([before], at) => applyHunks('f', before, diff.get(`b/${at}`)));
    expect(results).toEqual(samples.map(([, after]) => after));
  }
});
