import { chmodSync, closeSync, copyFileSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { requireSandbox, runSandboxed } from '../../src/sandbox/run.js';
import { folderWith, inProcess, serve } from '../local/programs-support.js';

const node = (code, more = {}) => ({ command: [process.execPath, '-e', code], ...more });
const sh = (code, more = {}) => ({ command: ['sh', '-c', code], ...more });

function openFolder(files) {
  const folder = folderWith(files);
  chmodSync(folder, 0o777);
  return folder;
}

/** Root's sandbox is built in another way, so root tests both. */
async function asNobody(job) {
  const bwrap = join(openFolder({}), 'bwrap');
  copyFileSync((await requireSandbox()).path, bwrap);
  const { stdout, stderr } = await inProcess(
    'sandbox/run.js',
    `process.setgroups([]); process.setgid(65534); process.setuid(65534);
     console.log(JSON.stringify(await built.runSandboxed(${JSON.stringify(job)})))`,
    { cwd: '/', env: { AUTOREASON_BWRAP_BIN: bwrap, PATH: '/usr/bin:/bin' } },
  );
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const users = { 'this user': runSandboxed };
if (process.getuid?.() === 0 && !process.execPath.startsWith('/root/')) users.nobody = asNobody;

describe.runIf(process.platform === 'linux').each(Object.entries(users))('as %s', (_, run) => {
  const limits = { seconds: 60 };

  test('a loopback server is out of reach, though it is in reach with no sandbox', async () => {
    const { url, requests } = await serve((_, response) => response.end());
    const job = node(`http.get('${url}', () => process.exit())`, { limits });
    expect(await run(job)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ECONNREFUSED') });
    expect(requests).toEqual([]);
    expect(await run({ ...job, unsafe: true })).toMatchObject({ exitCode: 0 });
  });

  test('only what is named is seen, and it cannot be changed', async () => {
    const folder = openFolder({ 'secret.txt': 'hidden', 'shown/a.txt': 'shown' });
    chmodSync(join(folder, 'shown'), 0o777);
    const code = `cat ${folder}/secret.txt ${folder}/shown/a.txt; touch ${folder}/shown/b ${folder}/c`;
    const result = await run(sh(code, { readOnly: [join(folder, 'shown')] }));
    expect(result).toMatchObject({ stdout: 'shown', stderr: expect.stringContaining('Read-only file system') });
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['secret.txt', 'shown', 'shown/a.txt']);
  });

  test('no variable is inherited', async () => {
    const { stdout } = await run(sh('env', { variables: { GIVEN: '1' } }));
    const names = stdout.match(/^\w+/gm).filter((name) => !['PWD', 'SHLVL', '_'].includes(name));
    expect(names.sort()).toEqual(['GIVEN', 'HOME', 'LANG', 'OMP_NUM_THREADS', 'PATH', 'PYTHONUNBUFFERED', 'TMPDIR']);
  });

  test.each([
    ['seconds', sh('sleep 100'), 0.3],
    ['outputBytes', sh('head -c 1000000 /dev/zero'), 1000],
    ['memoryMb', node('globalThis.kept = Buffer.alloc(150e6, 1); setTimeout(() => {}, 1e5)'), 100],
    ['diskMb', sh('head -c 3000000 /dev/zero | tee a > /tmp/b; sleep 100'), 4],
    ['processes', sh('for i in $(seq 20); do sleep 100 & done; wait'), 20],
  ])('%s is capped', async (cap, job, value) => {
    const result = await run({ ...job, limits: { ...limits, [cap]: value } });
    expect(result).toMatchObject({ outcome: 'capped', cap });
    expect(result.stdout.length).toBeLessThanOrEqual(1000);
  });

  test('the kernel holds processes and disk near their caps between looks', async () => {
    const forks = await run(sh('for i in $(seq 60); do sleep 100 & echo; done', { limits: { processes: 10 } }));
    expect(forks.stdout.length).toBeGreaterThan(0);
    expect(forks.stdout.length).toBeLessThanOrEqual(14);
    const disk = await run(
      sh('for i in $(seq 9); do head -c 1000000 /dev/zero > $i && echo; done', { limits: { diskMb: 2 } }),
    );
    expect(disk.stdout.length).toBeGreaterThan(0);
    expect(disk.stdout.length).toBeLessThanOrEqual(3);
  });
});

describe.runIf(process.platform === 'linux')('the sandbox', () => {
  const descendantsOf = (pid) =>
    readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
      .split(' ')
      .filter(Boolean)
      .flatMap((child) => [Number(child), ...descendantsOf(child)]);

  test('does not pass on a file that our own parent left open', async () => {
    const descriptor = openSync(join(openFolder({ left: 'left open' }), 'left'), 'r');
    const job = node("console.log('read:', fs.readFileSync(40, 'utf8'))", { limits: { seconds: 60 } });
    const { stdout } = await inProcess(
      'sandbox/run.js',
      `console.log((await built.runSandboxed(${JSON.stringify(job)})).stdout.trim())`,
      { stdio: ['ignore', 'pipe', 'pipe', ...Array(37).fill('ignore'), descriptor] },
    );
    closeSync(descriptor);
    expect(stdout).toBe('read:');
  });

  test('ends when its worker is killed', async () => {
    const job = sh('setsid sleep 100 & sleep 100', { limits: { seconds: 100 } });
    await requireSandbox();
    const worker = inProcess('sandbox/run.js', `await built.runSandboxed(${JSON.stringify(job)})`, {
      env: { TMPDIR: openFolder({}) },
    });
    const sleepers = () =>
      descendantsOf(worker.pid).filter((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'sleep\n');
    await expect.poll(sleepers, { timeout: 60_000 }).toHaveLength(2);
    const pids = sleepers();
    worker.kill('SIGKILL');
    await expect.poll(() => pids.filter((pid) => existsSync(`/proc/${pid}`)), { timeout: 30_000 }).toEqual([]);
  });

  test.each([
    ['is missing', {}],
    ['may not make namespaces', { bwrap: '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1' }],
  ])('is refused when bubblewrap %s', async (_, files) => {
    const env = { PATH: folderWith(files), AUTOREASON_CACHE: folderWith() };
    await expect(runSandboxed({ command: ['/bin/true'], env })).rejects.toMatchObject({
      name: 'SetupError',
      message: expect.stringMatching(/^.*apt install bubblewrap.*--unsafe-no-sandbox.$/),
    });
  });
});
