// The entry point of the process that delivers one target's notices. It ends when none is left.
import { closeSync, existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/errors.js';
import { NOTICE_RETRY } from '../core/job/notice.js';
import { writeJsonFile } from '../files/json-file.js';
import { targetOf, type WaitingNotice, waitingIn, wakeCourier } from './outbox.js';
import { sendNotice } from './send.js';

const POLL_MS = 250;
const LOCK_DESCRIPTOR = 3;

const [folder = ''] = process.argv.slice(2);
const target = targetOf(folder);

for (let waiting = waitingIn(folder); target && waiting.length > 0; waiting = waitingIn(folder)) {
  const due = waiting.filter(([, { dueAt }]) => dueAt <= Date.now());
  for (const [path, one] of due) {
    await sendNotice(target, one.notice, process.env).then(
      () => rmSync(path, { force: true }),
      (error) => putOff(path, one, error),
    );
  }
  if (due.length === 0) await sleep(POLL_MS);
}
// Whoever posted a notice since the last look found the lock held, and started no courier.
closeSync(LOCK_DESCRIPTOR);
await wakeCourier(folder, process.env);

async function putOff(path: string, { notice, tries }: WaitingNotice, error: unknown): Promise<void> {
  const { firstMs, longestMs, giveUpMs } = NOTICE_RETRY;
  const isLast = Date.now() - Date.parse(notice.timestamp) > giveUpMs;
  const what = `${notice.type} of ${notice.data.id}`;
  console.error(`${new Date().toISOString()} ${what}: ${messageOf(error)}${isLast ? ' It is given up.' : ''}`);
  if (isLast || !existsSync(path)) return rmSync(path, { force: true });
  await writeJsonFile(path, {
    notice,
    tries: tries + 1,
    dueAt: Date.now() + Math.min(firstMs * 2 ** tries, longestMs),
  });
}
