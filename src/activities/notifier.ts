import { createHash } from 'node:crypto';
import { activityInfo, getClient } from '@temporalio/activity';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { Config } from '../config/config.js';
import type { NoticeTarget } from '../config/notify.js';
import { messageOf } from '../core/errors.js';
import { batchSucceeded } from '../core/job/batch.js';
import { NOTICE_DELAY_MS, NOTICE_WORKFLOW, type Notice, noticeOf } from '../core/job/notice.js';
import { resultOf } from '../core/job/record.js';
import type { Environment } from '../files/folders.js';
import { postNotice, wakeCouriers } from '../notices/outbox.js';
import { missingSecrets } from '../notices/secret.js';
import type { AnyCheckpoint } from '../store/store.js';
import { parkingOnSetupError } from './heartbeat.js';

interface NotifierOptions {
  env: Environment;
  home?: string;
  log?: (line: string) => void;
}

/** Tells the worker's `notify` targets of its jobs: through the home's outbox, or on a fleet through a workflow. */
export class Notifier {
  private readonly targets: NoticeTarget[];

  constructor(
    { notify = [], folder }: Config,
    private readonly options: NotifierOptions,
  ) {
    this.targets = notify.map((target) => ({ ...target, folder }));
    for (const missing of missingSecrets(notify, options.env)) options.log?.(`warning: ${missing}`);
    if (options.home) void wakeCouriers(options.home, options.env);
  }

  /** Makes the checkpoint's notice durable. To repeat it is harmless, and it never throws. */
  async post(checkpoint: AnyCheckpoint): Promise<void> {
    if (this.targets.length === 0) return;
    const { home, env, log } = this.options;
    const { header } = checkpoint;
    const { id, startedAt, sequence, status, stopReason } = header;
    const identity = createHash('sha256').update(JSON.stringify([id, startedAt, sequence, status, stopReason]));
    const succeeded = 'text' in checkpoint ? resultOf(checkpoint).succeeded : batchSucceeded(checkpoint.header);
    const notice = noticeOf(header, `msg_${identity.digest('hex').slice(0, 32)}`, succeeded);
    if (!notice) return;
    for (const [index, target] of this.targets.entries()) {
      await (home ? postNotice(home, target, notice, env) : startDelivery(index, notice)).catch((error) =>
        log?.(`warning: The notice ${notice.type} of ${header.id} is lost: ${messageOf(error)}`),
      );
    }
  }

  send(index: number, notice: Notice): Promise<void> {
    return parkingOnSetupError(async () => {
      const target = this.targets[index];
      if (!target) throw new Error(`This worker's "notify" has no entry ${index + 1}. Give every worker the same one.`);
      await (await import('../notices/send.js')).sendNotice(target, notice, this.options.env);
    });
  }
}

async function startDelivery(index: number, notice: Notice): Promise<void> {
  try {
    await getClient().workflow.start(NOTICE_WORKFLOW, {
      workflowId: `${notice.data.id}/notice-${index + 1}-${notice.id}`,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      taskQueue: activityInfo().taskQueue,
      args: [index, notice],
      staticSummary: notice.type,
      startDelay: NOTICE_DELAY_MS,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
