import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { InputError, SetupError } from '../../src/core/errors.js';
import { runSandboxed } from '../../src/sandbox/run.js';
import { folderWith } from '../local/programs-support.js';

const linux = process.platform === 'linux';

describe.each(linux ? [false, true] : [true])('with unsafe: %s', (unsafe) => {
  const run = (job) => runSandboxed({ unsafe, limits: { seconds: 60 }, ...job });

  test('files and input go in, and output and the exit code come out', async () => {
    const main = 'import sys\nprint(open("/dev/stdin").read().upper())\nprint("é", file=sys.stderr)\nsys.exit(3)';
    expect(await run({ command: ['python3', 'a/main.py'], files: { 'a/main.py': main }, stdin: 'ünï' })).toEqual({
      outcome: 'exited',
      exitCode: 3,
      stdout: 'ÜNÏ\n',
      stderr: 'é\n',
    });
  });

  test('a process left in the background does not hold up the result', async () => {
    expect(await run({ command: ['sh', '-c', 'sleep 1000 & kill -9 $$'] })).toMatchObject({ exitCode: 137 });
  });

  test("a project's copy finds its dependencies, and the original stays as it was", async () => {
    const project = folderWith({ 'app/node_modules/dep/index.js': 'module.exports = 42', 'app/main.js': 'original' });
    const workdir = folderWith({
      'app/main.js': 'old',
      'test.sh': '#!/bin/sh\nnode app/main.js && echo x > app/main.js',
    });
    const result = await run({
      command: ['./test.sh'],
      runtimes: ['node', 'not-installed'],
      workdir,
      files: { 'app/main.js': 'console.log(require("dep"))' },
      scratchPath: project,
      readOnly: [join(project, 'app/node_modules')],
    });
    expect(result).toMatchObject({ exitCode: 0, stdout: '42\n' });
    expect([project, workdir].map((folder) => readFileSync(join(folder, 'app/main.js'), 'utf8'))).toEqual([
      'original',
      'old',
    ]);
  });

  test('a signal ends the command', async () => {
    await expect(run({ command: ['sleep', '1000'], signal: AbortSignal.timeout(300) })).rejects.toThrow(/timeout/);
  });

  test('time is capped', async () => {
    expect(await run({ command: ['sleep', '1000'], limits: { seconds: 0.2 } })).toMatchObject({ cap: 'seconds' });
  });
});

test('no file is written outside the scratch folder', async () => {
  const [outside, workdir] = [folderWith({ kept: 'kept' }), folderWith()];
  symlinkSync(outside, join(workdir, 'link'));
  for (const name of ['../kept', join(outside, 'kept'), 'link/kept', 'link', '.']) {
    const job = { command: ['true'], workdir, files: { [name]: 'changed' }, unsafe: true };
    await expect(runSandboxed(job)).rejects.toThrow(InputError);
  }
  expect(readFileSync(join(outside, 'kept'), 'utf8')).toBe('kept');
});

test('a missing program is a fault of the set-up', async () => {
  await expect(runSandboxed({ command: ['not-installed'], unsafe: true })).rejects.toThrow(SetupError);
});

test.runIf(linux)('a sandbox that cannot be built is told apart from failing code', async () => {
  const result = await runSandboxed({ command: ['true'], readOnly: [join(folderWith(), 'absent')] });
  expect(result).toMatchObject({ outcome: 'broken', stderr: expect.stringContaining('absent') });
});

test.runIf(linux)('a venv works behind a shim and under a script, and the files beside it stay hidden', async () => {
  const home = folderWith({ 'project/.env': 'KEY=1', 'shims/python3': '#!/bin/sh\nexec "$VENV/bin/python" "$@"' });
  const venv = join(home, 'project');
  await execa('python3', ['-m', 'venv', '--without-pip', venv]);
  const site = await execa(join(venv, 'bin/python'), ['-c', 'import site; print(site.getsitepackages()[0])']);
  writeFileSync(join(site.stdout, 'only_here.py'), 'value = 7');
  const code = `import only_here, os, multiprocessing; multiprocessing.Lock(); print(only_here.value, os.path.exists("${venv}/.env"))`;
  writeFileSync(join(home, 'shims/tool'), `#!${venv}/bin/python\n${code}`, { mode: 0o755 });
  const env = { ...process.env, VENV: venv, PATH: `${home}/shims:${process.env.PATH}` };
  for (const command of [['python3', '-c', code], ['tool']]) {
    expect(await runSandboxed({ command, env })).toMatchObject({ stdout: '7 False\n' });
  }
});
