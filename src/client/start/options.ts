import { z } from 'zod';
import type { Command } from '../../config/commands.js';
import { fieldError } from '../../core/errors.js';
import { DEFAULT_CONCURRENCY, MOST_LIVE_ROWS, MOST_WAITING_ROWS } from '../../core/job/batch.js';
import { budgetSchema } from '../../core/settings/budget.js';
import type { ServiceTier } from '../../core/settings/table.js';
import { validate } from '../../core/settings/validate.js';
import { count } from '../../core/settings/values.js';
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
  /** Rows, or sections, under way at once. Default: 8, and at most 500. In the batch tier: all, up to 10,000. */
  concurrency?: number;
  /** If it aborts before the call returns, the call rejects, and a job that has no `id` is stopped. */
  signal?: AbortSignal;
  /** @internal */
  worker?: WorkerSettings;
}

const countsSchema = z.object({ concurrency: count(1, MOST_WAITING_ROWS), pilot: count(1) }).partial();

export function assertOptions(options: StartOptions, request: object, subject: string): void {
  // Other stray keys are ignored, but a cap that was ignored would cost money.
  const isIgnoredCap = ([key, value]: [string, unknown]): boolean =>
    key in budgetSchema.shape && value !== undefined && value !== Reflect.get(Object(request), key);
  const cap = Object.entries(options).find(isIgnoredCap)?.[0];
  if (cap) throw fieldError([cap], `"${cap}" is a setting, and no option. Move it to the request, the first argument.`);
  validate(countsSchema, options, subject);
}

/** How many rows a batch in this tier has under way at once. */
export function concurrencyFor(tier: ServiceTier, { concurrency }: StartOptions): number {
  if (tier === 'batch') return concurrency ?? MOST_WAITING_ROWS;
  if (concurrency === undefined || concurrency <= MOST_LIVE_ROWS) return concurrency ?? DEFAULT_CONCURRENCY;
  throw fieldError(
    ['concurrency'],
    `The concurrency of ${concurrency} is past the limit of ${MOST_LIVE_ROWS} for live calls. Lower it, or add --service-tier batch.`,
  );
}

/** Adds a preset's commands, below any that were given. */
export function withCommands<Options extends StartOptions>(
  options: Options,
  commands: Record<string, Command>,
): Options {
  return { ...options, worker: { ...options.worker, commands: { ...commands, ...options.worker?.commands } } };
}

export function queueFor(
  { setup, hosting }: Pick<Session, 'setup' | 'hosting'>,
  id: string,
  { taskQueue = setup.env.AUTOREASON_TASK_QUEUE, ownWorker }: StartOptions,
): string {
  if (ownWorker) return ownQueue(id);
  return taskQueue || hosting.defaultQueue(id);
}
