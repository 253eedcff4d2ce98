import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isGrpcServiceError, ServiceError } from '@temporalio/client';
import { SetupError } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished, needsPerson } from '../../core/job/record.js';
import type { RunStore } from '../../store/store.js';
import { latestExecution } from '../hosting/executions.js';
import { lacksWorker, ownQueue, withLiveness } from '../hosting/own-queue.js';
import { fillStore } from '../hosting/sync.js';
import type { Session } from '../session.js';
import type { Setup } from '../setup.js';
import { obstacleOf, type PendingCall, PendingCalls } from './pending-work.js';
import { PacedSpend } from './spend.js';

export interface JobUpdate<Kind extends Header = Header> {
  header: Kind;
  /** The calls under way. */
  calls: PendingCall[];
}

export interface WatchOptions {
  /** Ends the wait, which then rejects with the signal's reason. The job goes on. */
  signal?: AbortSignal;
  /** Keep waiting while the job is parked or awaits review, until someone has seen to it and it has ended. */
  throughParks?: boolean;
  /** @internal Nobody hears the updates, so the calls under way and their cost are not read. */
  onlyEnd?: boolean;
}

const POLL_MS = 250;
/** For all of a client's watchers together. */
const MOST_POLLS_A_SECOND = 40;
const LOOK_FOR_WORKERS_AFTER_MS = 5000;
const TASK_QUEUE_TYPE_WORKFLOW = 1;
/** Unavailable, deadline exceeded, resource exhausted, cancelled and internal: the server is restarting or is busy. */
const TRANSIENT_CODES = [14, 4, 8, 1, 13];

/**
 * Follows a job until it has finished, parked or lost its worker, and gives its header then. Headers up to `after` were
 * written before the latest steering, so a parked status in them does not end the watch.
 */
export async function* watchJob(
  {
    setup,
    store,
    connection,
    workers,
    hosting,
    foreground,
  }: Pick<Session, 'setup' | 'store' | 'connection' | 'workers' | 'hosting' | 'foreground'>,
  id: string,
  after: number,
  options: WatchOptions,
): AsyncGenerator<JobUpdate, Header | undefined> {
  const { signal, throughParks, onlyEnd } = options;
  const { client } = await connection.open();
  const worker = workers.of(jobIdOf(id));
  const stopped = new AbortController();
  // The SDK adds a listener for each long poll, and removes none. Each watcher adds one to its client.
  setMaxListeners(0, stopped.signal, connection.closed);
  // The end of the workflow cuts the current wait short.
  const ended = client.withAbortSignal(stopped.signal, () => client.workflow.getHandle(id).result()).catch(() => {});
  let wake: Promise<unknown> | undefined = ended;
  let lookForWorkersAt = Date.now() + LOOK_FOR_WORKERS_AFTER_MS;
  let lookForObstacleAt = lookForWorkersAt;
  let reported: string | undefined;
  const pendingCalls = new PendingCalls(client);
  const spend = new PacedSpend({ store, hosting });
  const ignored = ignoreTransient(connection.closed);
  const stop = (): void => stopped.abort();
  const reasons = [signal ?? [], connection.closed].flat();
  for (const reason of reasons) reason.addEventListener('abort', stop);
  try {
    while (!connection.closed.aborted) {
      signal?.throwIfAborted();
      const execution = await latestExecution(client, id).catch(ignored);
      if (execution === null)
        throw new SetupError(`Temporal no longer has ${id}. "autoreason show ${id}" gives its best draft.`);
      if (execution) {
        const header = withLiveness(store, execution.header);
        const isParked = needsPerson(header.status) && header.sequence > after && !hasGoneOn(store, header);
        const standsStill = throughParks ? header.status === 'interrupted' : isParked || lacksWorker(store, header);
        if ((isFinished(header.status) && !execution.isOpen) || standsStill) {
          if (header.status === 'interrupted') await worker?.done;
          await fillStore(store, client, execution);
          return header;
        }
        if (!onlyEnd && (isParked || !needsPerson(header.status)) && !isFinished(header.status)) {
          const calls = (await pendingCalls.of(execution.description).catch(ignored)) ?? [];
          yield { header: (await spend.of(header).catch(ignored)) ?? header, calls };
        }
        if (Date.now() > lookForObstacleAt) {
          lookForObstacleAt = Date.now() + LOOK_FOR_WORKERS_AFTER_MS;
          const obstacle = await obstacleOf(client, execution).catch(ignored);
          if (obstacle && obstacle !== reported) setup.log(`${id} is waiting. A worker said: ${obstacle}`);
          reported = obstacle;
        }
        if (Date.now() > lookForWorkersAt && header.taskQueue !== ownQueue(id)) {
          lookForWorkersAt = Number.POSITIVE_INFINITY;
          await warnOfNoWorker(setup, client, header.taskQueue);
        }
      }
      const waitMs = Math.max(POLL_MS, (1000 * foreground.watchers) / MOST_POLLS_A_SECOND);
      const tick = sleep(waitMs, 'tick', { signal: stopped.signal }).catch(() => 'tick');
      if ((await Promise.race([tick, wake ?? tick])) !== 'tick') wake = undefined;
    }
    return undefined;
  } finally {
    for (const reason of reasons) reason.removeEventListener('abort', stop);
    stop();
  }
}

/** A checkpoint reaches the store before the memo, so the store may know that a park is over. */
function hasGoneOn(store: RunStore, parked: Header): boolean {
  const stored = store.header(parked.id);
  return stored !== null && stored.sequence > parked.sequence && !needsPerson(stored.status);
}

function ignoreTransient(closed: AbortSignal): (error: unknown) => undefined {
  return (error) => {
    const cause = error instanceof ServiceError ? error.cause : error;
    if (closed.aborted || (isGrpcServiceError(cause) && TRANSIENT_CODES.includes(cause.code))) return undefined;
    throw error;
  };
}

async function warnOfNoWorker(setup: Setup, client: Client, name: string): Promise<void> {
  const request = { namespace: client.options.namespace, taskQueue: { name }, taskQueueType: TASK_QUEUE_TYPE_WORKFLOW };
  const found = await client.workflowService.describeTaskQueue(request).catch(() => null);
  if (found?.pollers.length !== 0) return;
  setup.log(
    `No worker serves the queue "${name}", so this waits. Start "autoreason worker", or start jobs with --own-worker.`,
  );
}
