import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { latch, until, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

vi.setConfig({ testTimeout: 300_000 });
const lab = useLab();
const mount = join(lab.folder, 'disk');
const rows = lab.write('rows.csv', ['task', 'item 1.', 'item 2.', 'item 3.', 'item 4.'].join('\n'));
const batch = (id) => ['batch', rows, '--id', id, '--strategy', 'improve', '--max-passes', '2', '--concurrency', '2'];
const FULL = /The disk that holds .*disk\/home is full/;

// The home is on a small tmpfs, in a mount namespace that this process keeps and each command enters.
let keeper;
beforeAll(async () => {
  mkdirSync(mount);
  const script = 'mount -t tmpfs -o size=128m disk "$0" && echo mounted && exec cat';
  keeper = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, mount]);
  const [said] = await Promise.race([once(keeper.stdout, 'data'), once(keeper.stderr, 'data')]);
  expect(String(said)).toBe('mounted\n');
});

afterAll(async () => {
  free();
  await start(['server', 'stop']).done;
  keeper.kill();
});

function start(args, env = {}) {
  const wrapper = ['nsenter', `--target=${keeper.pid}`, '--user', '--mount', '--preserve-credentials'];
  return lab.start(args, { ...env, AUTOREASON_HOME: join(mount, 'home') }, '', wrapper);
}

const seenFromOutside = (name) => `/proc/${keeper.pid}/root${join(mount, name)}`;
const free = () => rmSync(seenFromOutside('filler'), { force: true });
const fill = () => expect(() => writeFileSync(seenFromOutside('filler'), Buffer.alloc(135e6))).toThrow('ENOSPC');

/** Starts a batch, and lets its third and fourth calls be answered only after `takeRoom`. */
async function squeezed(id, takeRoom) {
  const held = latch();
  // Filler would compress into the room that is left in a log's last block.
  const noise = () => randomBytes(45_000).toString('hex').replace(/.{8}/g, '$& ');
  const model = await lab.model(({ index }) => (index >= 2 ? held.opened.then(noise) : noise()));
  const command = start(batch(id), model.env);
  await until(() => model.calls.length === 4);
  takeRoom();
  held.open();
  await until(() => FULL.test(command.output.stderr));
  return { model, command };
}

async function exported(id) {
  const { json, stderr } = await start(['export', id]).done;
  const count = (list) => json().runs.flatMap((run) => run[list] ?? []).length;
  return { ...json(), answers: count('calls') + count('otherCalls'), missing: count('missingCalls'), stderr };
}

slowTest('a batch says once that the disk is full, goes on when it is freed, and its record is whole', async () => {
  const { model, command } = await squeezed('freed', fill);
  const refused = await start(['pause', 'freed']).done;
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(FULL) });
  expect((await start(['list', '--json']).done).json()).toMatchObject([{ id: 'freed', status: 'running' }]);
  expect(model.calls).toHaveLength(4);

  free();
  const { status, stderr } = await command.done;
  expect([status, stderr.match(new RegExp(FULL, 'g')).length], stderr).toEqual([0, 1]);
  expect(stderr).not.toMatch(/ENOSPC|\[ERROR\]/);
  expect(await exported('freed')).toMatchObject({
    rows: { succeeded: 4 },
    answers: model.calls.length,
    missing: 0,
    stderr: '',
  });
});

slowTest('SIGTERM on a full disk ends the command, and the export has or names every call', async () => {
  const { model, command } = await squeezed('ended', fill);
  command.child.kill('SIGTERM');
  const { status, stderr } = await command.done;
  expect([status, stderr], stderr).toEqual([130, expect.stringContaining('autoreason resume ended')]);
  expect(stderr).not.toMatch(/ENOSPC|\[ERROR\]/);
  const meanwhile = await exported('ended');
  expect([meanwhile.answers, meanwhile.missing]).toEqual([2, 2]);
  expect(meanwhile.stderr).toContain('ended/1 call 2, ended/2 call 2');

  free();
  expect((await start(['resume', 'ended'], model.env).done).status).toBe(0);
  const { rows, usage, answers, missing } = await exported('ended');
  expect([rows.succeeded, answers, answers + missing]).toEqual([4, usage.calls, model.calls.length]);
  expect(usage.calls + (usage.lost?.calls ?? 0)).toBeGreaterThanOrEqual(model.calls.length);
});

test('no call is sent while the disk is nearly full, and none is lost', async () => {
  const { model, command } = await squeezed('low', () => {
    const { bavail, bsize } = statfsSync(seenFromOutside(''));
    writeFileSync(seenFromOutside('filler'), Buffer.alloc(bavail * bsize - 15_000_000));
  });
  await until(async () => (await exported('low')).runs.every((run) => run.calls.length === 2));
  command.child.kill('SIGTERM');
  expect([(await command.done).status, model.calls.length]).toEqual([130, 4]);

  free();
  await start(['resume', 'low'], model.env).done;
  const { usage, answers } = await exported('low');
  expect([usage.calls, usage.lost, answers, model.calls.length]).toEqual([12, undefined, 12, 12]);
});
