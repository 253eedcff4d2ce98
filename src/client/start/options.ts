import { ownQueue } from '../hosting/own-queue.js';
import type { WorkerSettings } from '../hosting/worker-settings.js';
import type { Session } from '../session.js';
import type { Attachment } from '../steer/continuation.js';

export interface StartOptions extends Attachment {
  /** The same request under the same id continues that job. */
  id?: string;
  /** A queue that `autoreason worker` serves. Default: "autoreason" on a cluster; locally, the job has its own worker. */
  taskQueue?: string;
  /** On a cluster, serve the job from this client, with its keys. */
  ownWorker?: boolean;
  /** @internal */
  worker?: WorkerSettings;
}

export function queueFor(
  { setup, hosting }: Pick<Session, 'setup' | 'hosting'>,
  id: string,
  { taskQueue = setup.env.AUTOREASON_TASK_QUEUE, ownWorker }: StartOptions,
): string {
  if (ownWorker) return ownQueue(id);
  return taskQueue || hosting.defaultQueue(id);
}
