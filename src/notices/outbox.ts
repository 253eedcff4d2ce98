// A command ends with its job, so on one machine notices wait in the home, and a process of their own delivers them:
//
//     notices/TARGET/target.json   where they go
//     notices/TARGET/msg_ID.json   a notice that has not been delivered
//     notices/TARGET/courier.log   each try that failed
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NoticeTarget } from '../config/notify.js';
import { NOTICE_DELAY_MS, type Notice } from '../core/job/notice.js';
import type { Environment } from '../files/folders.js';
import { createJsonFile, readJsonFile } from '../files/json-file.js';
import { acquireLock } from '../files/lock.js';
import { builtFile } from '../files/package-files.js';
import { missingSecret } from './secret.js';

/** How long a closing client waits for first tries. Where a container ends with the command, there is no later one. */
const FIRST_TRY_MS = 2000;

export interface WaitingNotice {
  notice: Notice;
  tries: number;
  /** Milliseconds since 1970. */
  dueAt: number;
}

export async function postNotice(home: string, target: NoticeTarget, notice: Notice, env: Environment): Promise<void> {
  // A courier keeps the secret that it was started with, so a changed secret gets a folder and a courier of its own.
  const identity = JSON.stringify([target, 'url' in target && target.secretEnv && env[target.secretEnv]]);
  const folder = join(home, 'notices', createHash('sha256').update(identity).digest('hex').slice(0, 16));
  await createJsonFile(join(folder, 'target.json'), target);
  const waiting: WaitingNotice = { notice, tries: 0, dueAt: Date.now() + NOTICE_DELAY_MS };
  await createJsonFile(join(folder, `${notice.id}.json`), waiting);
  await wakeCourier(folder, env);
}

export function targetOf(folder: string): NoticeTarget | null {
  return readJsonFile(join(folder, 'target.json'));
}

/** By file, oldest first. */
export function waitingIn(folder: string): [path: string, waiting: WaitingNotice][] {
  return pathsIn(folder)
    .filter((path) => /msg_\w+\.json$/.test(path))
    .flatMap((path): [string, WaitingNotice][] => {
      const waiting = readJsonFile<WaitingNotice>(path);
      return waiting ? [[path, waiting]] : [];
    })
    .sort(([, a], [, b]) => a.notice.timestamp.localeCompare(b.notice.timestamp));
}

/** Starts the process that delivers a folder's notices, unless it is running or has nothing to do. */
export async function wakeCourier(folder: string, env: Environment): Promise<void> {
  const target = targetOf(folder);
  if (!target || missingSecret(target, env) || waitingIn(folder).length === 0) return;
  const lock = await acquireLock(join(folder, 'courier.lock'), 0);
  if (!lock) return;
  const log = openSync(join(folder, 'courier.log'), 'a');
  // The courier inherits the lock, so no second one starts while it loads.
  spawn(process.execPath, [builtFile('notices/courier.js'), folder], {
    ...{ cwd: folder, env, detached: true, windowsHide: true },
    stdio: ['ignore', log, log, lock.descriptor],
  })
    .on('error', () => {})
    .unref();
  closeSync(log);
  lock.release();
}

/** Takes up the notices whose courier has died, as at a restart of the machine. */
export async function wakeCouriers(home: string, env: Environment): Promise<void> {
  await Promise.allSettled(pathsIn(join(home, 'notices')).map((folder) => wakeCourier(folder, env)));
}

export async function untilFirstTries(home: string): Promise<void> {
  const isNew = ([, { tries, dueAt }]: [string, WaitingNotice]): boolean =>
    tries === 0 && Date.now() < dueAt + FIRST_TRY_MS;
  const deadline = Date.now() + FIRST_TRY_MS;
  while (Date.now() < deadline && pathsIn(join(home, 'notices')).flatMap(waitingIn).some(isNew)) await sleep(50);
}

function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}
