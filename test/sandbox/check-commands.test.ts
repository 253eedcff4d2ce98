import { expect, test } from 'vitest';
import { SetupError } from '../../src/core/errors.js';
import { checkDraft } from '../../src/tools/checks/check-draft.js';
import { folderWith } from '../local/programs-support.js';

async function faults(command, name = 'own') {
  const commands = { own: { folder: folderWith({ 'wanted.txt': 'Friday' }), ...command } };
  const checkers = { commands, functions: {}, redact: (text) => text, env: { PATH: process.env.PATH } };
  const request = { text: 'Friday', checks: { commands: [name] }, given: { input: '', facts: '' } };
  return (await checkDraft(request, checkers)).map(({ message }) => message.replace('The check "own" failed: ', ''));
}

test.each([false, true])('a check command gets the draft and is judged alike, with sandbox: %s', async (sandbox) => {
  expect(await faults({ sandbox, run: 'grep -q Friday && grep -q Friday "$AUTOREASON_DRAFT"' })).toEqual([]);
  expect(await faults({ sandbox, run: 'echo Too short.; exit 1' })).toEqual(['Too short.']);
  expect(await faults({ sandbox, run: 'exit 3' })).toEqual(['Exit status 3.']);
  expect(await faults({ sandbox, run: 'sleep 30', timeout: '300ms' })).toEqual(['Stopped at the limit on time.']);
});

test('only a command outside the sandbox runs in the folder that declares it', async () => {
  const run = 'test -f wanted.txt';
  expect(await faults({ run })).toEqual([]);
  expect(await faults({ run, sandbox: true })).toEqual(['Exit status 1.']);
});

test('a missing program is a set-up error, unless the draft may have called it', async () => {
  await expect(faults({ run: 'no-such-linter' })).rejects.toThrow(SetupError);
  expect(await faults({ run: 'sh draft.txt', sandbox: true })).toEqual([expect.stringContaining('not found')]);
});

test('an undeclared name says where to declare it', async () => {
  await expect(faults({ run: 'true' }, 'toString')).rejects.toThrow('No command is named "toString". Declare it under');
});
