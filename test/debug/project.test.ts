import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { act } from '../../src/tools/project/act.js';
import { applyToFolder } from '../../src/tools/project/apply.js';
import { Project } from '../../src/tools/project/project.js';
import { copyFiles, dependenciesOf, listFiles } from '../../src/tools/project/snapshot.js';
import { folderWith } from '../local/programs-support.js';
import { slowCases, slowTest } from '../support/slow.js';

async function projectIn(folder, test, settings = {}) {
  const [path, snapshot] = [realpathSync(folder), folderWith({})];
  const names = await listFiles(path);
  await copyFiles(path, names, snapshot);
  return new Project({ path, snapshot, test, seconds: 60, dependencies: dependenciesOf(path, names), ...settings });
}
const firstRun = (project, options = {}) => act(project, { type: 'test' }, '', options);
const edit = (project, text, patch = '') => act(project, { type: 'diff', text }, patch, {});
const deletion = (name) => `--- a/${name}\n+++ /dev/null`;

describe('caches', () => {
  test.each([false, ...slowCases(true)])(
    "are written, but not in the user's folder, with unsafe: %s",
    async (unsafe) => {
      const folder = folderWith({ 'node_modules/.cache/old': '', 'node_modules/dep/a': 'a', 'own/b': 'old' });
      symlinkSync('../own', join(folder, 'node_modules/own'));
      const command =
        'cd node_modules; mkdir -p .cache .vite-temp && touch .cache/new .vite-temp/new && cat dep/a own/*';
      const project = await projectIn(folder, command);
      const outcome = await act(project, { type: 'file', path: 'own/b', text: 'edited' }, '', { unsafe });
      expect(outcome).toMatchObject({ status: 'SUCCESS', evidence: 'aedited' });
      expect(['', '.cache'].map((name) => readdirSync(join(folder, 'node_modules', name)).sort())).toEqual([
        ['.cache', 'dep', 'own'],
        ['old'],
      ]);
    },
  );

  slowTest('are written in a node_modules above the project', async () => {
    const top = folderWith({ '.git/keep': '', 'node_modules/dep/a': 'a', 'app/b': '' });
    const project = await projectIn(join(top, 'app'), 'cd ../node_modules; mkdir .cache && cat dep/a');
    expect(await firstRun(project)).toMatchObject({ status: 'SUCCESS', evidence: 'a' });
    expect(readdirSync(join(top, 'node_modules'))).toEqual(['dep']);
  });
});

describe('the first run of the tests', () => {
  function workspace() {
    const top = folderWith({
      'sibling/index.js': '',
      'app/.gitignore': 'built*',
      'app/.env': '',
      'app/built.js': '',
      'app/built.py': '',
      'app/lib/a.js': "require('../built')",
      'app/node_modules/dep/a': '',
    });
    symlinkSync('../../sibling', join(top, 'app/node_modules/sibling'));
    return join(top, 'app');
  }

  test.each([
    ['touch node_modules/dep/a', 'read-only there'],
    ['node lib/a.js', 'need built.js, which the snapshot leaves out'],
    ['cat ../sibling/index.js', 'index.js, which is outside the project'],
    [`python3 -c "import os; os.environ['SHOP_MODE']"`, 'need the variable SHOP_MODE'],
    ['echo "Error: getaddrinfo EAI_AGAIN shop.test"; false', 'need the network'],
    ...slowCases(
      ['python3 -c "import built"', 'need built.py'],
      ['cat .env', 'need .env'],
      [`node -e "require('sibling')"`, 'sibling, which is outside the project'],
    ),
  ])('names what the sandbox withholds from %s', async (command, cause) => {
    const options = { env: { ...process.env, SHOP_MODE: 'on' } };
    await expect(firstRun(await projectIn(workspace(), command), options)).rejects.toThrow(cause);
  });

  test.each([
    ['cat never-written', 'FAILED'],
    ['cat .env; true', 'SUCCESS'],
    ...slowCases(['cd lib; cat lib/a.js', 'FAILED'], [`echo "assert.equal(code, 'ENOTFOUND')"; false`, 'FAILED']),
  ])('does not blame the sandbox for %s', async (command, status) => {
    expect((await firstRun(await projectIn(workspace(), command))).status).toBe(status);
  });

  slowTest('keeps a failure between megabytes of output', async () => {
    const project = await projectIn(workspace(), 'seq 200000; echo "not ok 7 - rounds"; seq 200000; false');
    expect(await firstRun(project)).toMatchObject({ status: 'FAILED', evidence: expect.stringContaining('not ok 7') });
  });

  slowTest('warns of a limit', async () => {
    expect((await firstRun(await projectIn(workspace(), 'yes $(seq 200)'))).warning).toContain('limit on output');
  });
});

test('a diff may create a file again, but not one of the project', async () => {
  const project = await projectIn(folderWith({ a: 'a\n' }), 'false');
  const creation = (name) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,1 @@\n+new`;
  expect((await edit(project, creation('a'))).evidence).toContain('exists already');
  expect((await edit(project, creation('b'), creation('b').replace('+new', '+old'))).patch).toBe(creation('b'));
});

describe('a deletion', () => {
  const FILES = { 'old/a.py': 'a\n', 'b.py': 'b\n', 'test_b.py': 'c\n', 'notes.txt': 'd', '.gitignore': 'notes.txt' };

  test.each([
    deletion('old/a.py'),
    'diff --git a/old/a.py b/old/a.py\ndeleted file mode 100644',
    `diff --git a/old/a.py b/old/a.py\ndeleted file mode 100644\n${deletion('old/a.py')}\n@@ -1 +0,0 @@\n-a`,
  ])('written as %j is tested', async (diff) => {
    expect(await edit(await projectIn(folderWith(FILES), '[ ! -e old ]'), diff)).toMatchObject({
      status: 'SUCCESS',
      patch: `${deletion('old/a.py')}\n@@ -1,1 +0,0 @@\n-a`,
    });
  });

  test.each([
    ['test_b.py', 'is protected'],
    ['notes.txt', 'cannot be deleted'],
    ['../b.py', 'cannot be deleted'],
    ['old', 'cannot be deleted'],
  ])('of %s is refused', async (name, reason) => {
    const outcome = await edit(await projectIn(folderWith(FILES), 'true'), deletion(name));
    expect(outcome).toEqual({ status: 'FAILED', evidence: expect.stringContaining(reason), patch: '' });
  });

  test('hides the file from later hops, and is applied only to the file as it was', async () => {
    const folder = folderWith(FILES);
    const project = await projectIn(folder, 'false');
    const { patch } = await edit(project, `${deletion('old/a.py')}\n--- a/b.py\n+++ b/b.py\n-b\n+B`);
    expect((await act(project, { type: 'read', paths: ['old/a.py'] }, patch, {})).status).toBe('FAILED');

    const [file, other] = [join(folder, 'old/a.py'), () => readFileSync(join(folder, 'b.py'), 'utf8')];
    writeFileSync(file, 'my own work\n');
    await expect(applyToFolder(project, patch)).rejects.toThrow('old/a.py changed');
    expect([existsSync(file), other()]).toEqual([true, 'b\n']);

    writeFileSync(file, 'a\n');
    await applyToFolder(project, patch);
    await applyToFolder(project, patch);
    expect([existsSync(join(folder, 'old')), other()]).toEqual([false, 'B\n']);

    mkdirSync(file, { recursive: true });
    await expect(applyToFolder(project, patch)).rejects.toThrow('old/a.py changed');
  });
});
