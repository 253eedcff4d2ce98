import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';

const root = resolve(import.meta.dirname, '../..');

/** What is planted, the rule that must refuse it, and the files. The rule must name one of them. */
const VIOLATIONS = [
  ['an import across layers', 'layer-core', { 'core/up.ts': "import '../files/folders.js';" }],
  ['a type across layers', 'layer-report', { 'report/up.ts': "import type { A } from '../cli/main.js';" }],
  ['a re-export across layers', 'layer-files', { 'files/up.ts': "export * from '../client/index.js';" }],
  ['a dynamic import across layers', 'layer-mcp', { 'mcp/up.ts': "await import('../worker/index.js');" }],
  [
    'a type-only circle',
    'no-circles',
    { 'core/type-a.ts': "import type { B } from './type-b.js';", 'core/type-b.ts': "import './type-a.js';" },
  ],
  [
    'a dynamic-import circle',
    'no-circles',
    {
      'cli/lazy-a.ts': "export const load = async () => (await import('./lazy-b.js')).b;",
      'cli/lazy-b.ts': "import './lazy-a.js';",
    },
  ],
  [
    'a re-export circle',
    'no-circles',
    { 'core/re-a.ts': "export type { B } from './re-b.js';", 'core/re-b.ts': "export * from './re-a.js';" },
  ],
  ['Node in core', 'no-node', { 'core/node.ts': "import 'node:fs';" }],
  ['Node without its prefix in strategies', 'no-node', { 'strategies/node.ts': "import 'fs/promises';" }],
  ['Node in workflows', 'no-node', { 'workflows/node.ts': "import 'node:crypto';" }],
  ['Temporal in strategies', 'no-temporal', { 'strategies/sdk.ts': "import '@temporalio/common';" }],
  [
    'the workflow API elsewhere',
    'workflow-api-only-in-workflows',
    { 'worker/api.ts': "import '@temporalio/workflow';" },
  ],
  ['a folder that the table lacks', 'folder-not-in-layers', { 'extra/alone.ts': 'export const one = 1;' }],
  ['an import of a missing file', 'no-unresolved', { 'core/lost.ts': "import './nowhere.js';" }],
  [
    'format 1 from a batch',
    'format-1-only-for-old-runs',
    { 'workflows/batch/old.ts': "import '../format-1/planted.js';" },
  ],
];
const ALLOWED = { 'workflows/format-1/planted.ts': '', 'workflows/run/old.ts': "import '../format-1/planted.js';" };
const INLINE_TYPE = { 'core/inline.ts': "export type A = import('./errors.js').InputError;\n" };

const run = (cwd, program, ...args) => execa(join(root, 'node_modules/.bin', program), args, { cwd, reject: false });

let copy;
let found;

beforeAll(async () => {
  copy = mkdtempSync(join(tmpdir(), 'autoreason-layers-'));
  for (const name of ['src', 'scripts', 'package.json', 'biome.json', '.gitignore', '.dependency-cruiser.mjs']) {
    cpSync(join(root, name), join(copy, name), { recursive: true });
  }
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  const planted = Object.assign({}, ALLOWED, INLINE_TYPE, ...VIOLATIONS.map(([, , files]) => files));
  for (const [name, text] of Object.entries(planted)) {
    mkdirSync(dirname(join(copy, 'src', name)), { recursive: true });
    writeFileSync(join(copy, 'src', name), text);
  }
  found = JSON.parse((await run(copy, 'depcruise', 'src', '--output-type', 'json')).stdout).summary.violations;
});

afterAll(() => rmSync(copy, { recursive: true, force: true }));

const rulesBrokenBy = (files) =>
  found.filter(({ from }) => from.slice('src/'.length) in files).map(({ rule }) => `${rule.severity} ${rule.name}`);

test.each(VIOLATIONS)('refuses %s', (_, rule, files) => {
  expect(rulesBrokenBy(files)).toEqual([`error ${rule}`]);
});

test('a run may import format 1', () => {
  expect(rulesBrokenBy(ALLOWED)).toEqual([]);
});

test('refuses an import inside a type, which the layer rules cannot see', async () => {
  const { failed, stderr } = await run(copy, 'biome', 'lint', 'src/core/inline.ts');
  expect(stderr).toContain('Use an `import type` statement');
  expect(failed).toBe(true);
});

test('the real tree passes', async () => {
  const { exitCode, stdout } = await run(root, 'depcruise', 'src', 'src/worker/payload-converter.cts');
  expect(stdout).toContain('no dependency violations');
  expect(exitCode).toBe(0);
});
