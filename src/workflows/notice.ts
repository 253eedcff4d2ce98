import { proxyActivities } from '@temporalio/workflow';
import { NOTICE_RETRY, type Notice, type NoticeActivities } from '../core/job/notice.js';

const { sendNotice } = proxyActivities<NoticeActivities>({
  startToCloseTimeout: '2m',
  heartbeatTimeout: '10s',
  scheduleToCloseTimeout: NOTICE_RETRY.giveUpMs,
  retry: { initialInterval: NOTICE_RETRY.firstMs, maximumInterval: NOTICE_RETRY.longestMs },
});

/** Delivers one notice to one target. It is a workflow of its own, so that it never holds up its job. */
export function autoreasonNotice(target: number, notice: Notice): Promise<void> {
  return sendNotice(target, notice);
}
