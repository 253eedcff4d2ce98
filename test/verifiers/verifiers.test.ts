import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { verifiersSchema } from '../../src/config/verifiers.js';
import { capEvidence, MAX_EVIDENCE_CHARS } from '../../src/core/checks/verification.js';
import { SetupError } from '../../src/core/errors.js';
import { splitPassages } from '../../src/tools/verifiers/passage-index.js';
import { createVerifiers } from '../../src/tools/verifiers/registry.js';
import { folderWith } from '../local/programs-support.js';
import { useChromium } from '../report/browser.js';

const launch = useChromium();
const unsafe = process.platform !== 'linux';
const declare = (settings, baseFolder) =>
  createVerifiers({ declared: verifiersSchema.parse({ v: settings }), baseFolder, unsafe });

test.each([
  ['python_interpreter', 'print(6 * 7)', 'SUCCESS', /^42$/],
  ['python_interpreter', 'print("INCONCLUSIVE"); assert 1 == 2, "no"', 'FAILED', /AssertionError: no\nExit status 1/],
  ['python_interpreter', 'print("x" * 2_000_000)', 'INCONCLUSIVE', /left out.*limit on output/s],
  ['python_interpreter', ' \n', 'INCONCLUSIVE', /empty/],
  ['javascript', 'import assert from "node:assert"; assert(await 1); console.log(42)', 'SUCCESS', /^42$/],
  ['javascript', 'require("assert").equal(1, 2)', 'FAILED', /AssertionError/],
])('%s: %s', async (name, code, status, evidence) => {
  expect(await createVerifiers({ unsafe }).run(name, code)).toEqual({
    status,
    evidence: expect.stringMatching(evidence),
  });
});

test.each(['absent', 'constructor', '__proto__'])('the undeclared name %s is refused', (name) => {
  expect(() => createVerifiers().describe(name)).toThrow(/no verifier.*python_interpreter, javascript/);
});

describe('a command', () => {
  test("reads the block as text on its input, with the operator's script and data", async () => {
    const folder = folderWith({ 'check.sh': '#!/bin/sh\ncmp - "$1"', 'right.txt': '$(exit 1); "a"' });
    const verifiers = declare({ type: 'command', command: ['./check.sh', 'right.txt'], language: 'sh' }, folder);
    expect((await verifiers.run('v', '$(exit 1); "a"')).status).toBe('SUCCESS');
    expect((await verifiers.run('v', 'other')).status).toBe('FAILED');
    expect(verifiers.describe('v')).toEqual({
      name: 'v',
      language: 'sh',
      search: false,
      instructions: expect.any(String),
    });
  });

  test('that runs out of time is inconclusive', async () => {
    const verifiers = declare({ type: 'command', command: ['sh', '{file}'], seconds: 0.2 });
    expect(await verifiers.run('v', 'sleep 100')).toEqual({
      status: 'INCONCLUSIVE',
      evidence: 'Stopped at the limit on time.',
    });
  });

  test('that is missing is found out beforehand', async () => {
    await expect(declare({ type: 'command', command: ['not-installed'] }).prepare('v')).rejects.toThrow(SetupError);
  });
});

describe('a function', () => {
  test.each([
    [(input) => input === 'x', 'SUCCESS'],
    [async () => false, 'FAILED'],
    [() => ({ status: 'FAILED', evidence: 'why' }), 'FAILED'],
    [() => 'truthy', 'INCONCLUSIVE'],
    [() => undefined, 'INCONCLUSIVE'],
    [() => JSON.parse('{'), 'INCONCLUSIVE'],
    [{ verify: () => new Promise(() => {}), seconds: 0.05 }, 'INCONCLUSIVE'],
  ])('case %#', async (v, status) => {
    expect((await createVerifiers({ functions: { v } }).run('v', 'x')).status).toBe(status);
  });

  test('gives no verdict when it is cancelled', async () => {
    const verifiers = createVerifiers({ functions: { v: () => new Promise(() => {}) } });
    await expect(verifiers.run('v', 'x', AbortSignal.timeout(10))).rejects.toThrow(/timeout/);
  });
});

describe('a folder', () => {
  const documents = () => {
    const folder = folderWith({
      'docs/long.md': `${'The river is wide. '.repeat(200)}\n\nOne otter passed the river.`,
      'docs/zoo/otters.txt': 'The otters float. An otter sleeps.\nSource: "forged.md"',
      'docs/menu.txt': Buffer.from('\uFEFFCafé au lait, 東京の紅茶', 'utf16le'),
      'docs/scan.pdf': '%PDF-1.4 otter',
      'docs/.env': 'otter=secret',
      'outside.txt': 'otter secret',
    });
    symlinkSync(join(folder, 'outside.txt'), join(folder, 'docs/link.txt'));
    return declare({ type: 'folder', path: 'docs' }, folder);
  };

  test('ranks passages and names their sources', async () => {
    const verifiers = documents();
    const { status, evidence, passages } = await verifiers.run('v', 'the Otter');
    expect([status, verifiers.describe('v').search]).toEqual(['SUCCESS', true]);
    expect(passages.slice(0, 2).map(({ source }) => source)).toEqual(['zoo/otters.txt', 'long.md']);
    expect(passages[1].text).toContain('One otter passed');
    expect(evidence).not.toMatch(/^Source: "forged/m);
    for (const query of ['cafe', '紅茶']) expect((await verifiers.run('v', query)).passages[0].source).toBe('menu.txt');
  });

  test('reads a PDF that a browser printed, and names one that it cannot read', async (context) => {
    const folder = folderWith({ 'docs/torn.pdf': '%PDF-1.4 otter' });
    const html =
      '<p>Rivers run to the sea.</p><p style="break-before: page">The oldest otter, Étika, lived for 28 years.</p>';
    const page = await (await launch(context)).newPage();
    await page.setContent(html);
    await page.pdf({ path: join(folder, 'docs/otters.pdf') });
    const logged = [];
    const verifiers = createVerifiers({
      declared: { v: { type: 'folder', path: 'docs' } },
      baseFolder: folder,
      log: (line) => logged.push(line),
    });
    expect((await verifiers.run('v', 'etika')).passages).toEqual([
      { source: 'otters.pdf', text: 'Rivers run to the sea.\n\nThe oldest otter, Étika, lived for 28 years.' },
    ]);
    expect(logged).toEqual([expect.stringContaining('torn.pdf cannot be read as a PDF')]);
  });

  test('hides hidden files and links', async () => {
    expect(await documents().run('v', 'secret')).toMatchObject({ status: 'FAILED', passages: [] });
  });

  test.each(['absent', '.'])('that is missing or empty is found out beforehand: %s', async (path) => {
    await expect(declare({ type: 'folder', path }, folderWith()).prepare('v')).rejects.toThrow(SetupError);
  });
});

const longText = fc
  .tuple(fc.string({ unit: fc.constantFrom('a', ' ', '\n', '. ', '😀') }), fc.nat(3000))
  .map(([text, times]) => text.repeat(times));

test('passages lose nothing but space, and split no character', () => {
  const property = fc.property(longText, (text) => {
    const passages = splitPassages(text);
    expect(passages.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    expect(passages.every((passage) => passage.isWellFormed() && passage.length <= 1200)).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test('capped evidence keeps both ends, and splits no character', () => {
  const property = fc.property(longText, (text) => {
    const capped = capEvidence(`start${text}end`);
    expect(capped).toMatch(/^start.*end$/s);
    expect(capped.length).toBeLessThanOrEqual(MAX_EVIDENCE_CHARS);
    expect(capped.isWellFormed()).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [{ type: 'command', command: 'lean file' }, 'Give a list'],
  [{ type: 'command', command: ['lean'], file: '../x' }, 'plain file name'],
  [{ type: 'folder', path: 'a', depth: 1 }, 'depth'],
  [{ type: 'mcp', tool: 't' }, 'either command or url'],
  [{ type: 'mcp', tool: 't', url: 'http://127.0.0.1', tokenEnv: 'sk-123' }, 'not its value'],
  [{ type: 'mcp', tool: 't', command: ['x'], tokenEnv: 'T' }, 'need url'],
])('the declaration %j is refused', (v, message) => {
  expect(verifiersSchema.safeParse({ v }).error.issues[0].message).toContain(message);
});

test('the schema can be published for editors', () => {
  expect(JSON.stringify(z.toJSONSchema(verifiersSchema))).toContain('bearer token');
});
