import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isGrpcServiceError, ServiceError } from '@temporalio/client';
import { SetupError } from '../core/errors.js';
import type { Header } from '../core/job/batch.js';
import { jobIdOf } from '../core/job/ids.js';
import { isFinished } from '../core/job/record.js';
import { ownQueue, type Session } from './session.js';
import { fillStore, lookUp, type Sighting } from './sync.js';

export interface JobUpdate<Kind extends Header = Header> {
  header: Kind;
  /** The calls under way, such as "pass 3 · judge 2 · attempt 1". `waiting` says why one is being retried. */
  calls: { title: string; waiting?: string }[];
}

const POLL_MS = 250;
const LOOK_FOR_WORKERS_AFTER_MS = 5000;
const TASK_QUEUE_TYPE_WORKFLOW = 1;
/** Unavailable, deadline exceeded, resource exhausted, cancelled and internal: the server is restarting or is busy. */
const PASSING_CODES = [14, 4, 8, 1, 13];

/**
 * Follows a job until it has finished, parked or lost its worker. Headers up to `after` were written before the
 * latest steering, so they settle nothing.
 */
export async function* watchJob(session: Session, id: string, after: number): AsyncGenerator<JobUpdate> {
  const { client } = await session.cluster();
  const host = session.hosts.get(jobIdOf(id));
  const stopped = new AbortController();
  // The SDK adds a listener for each long poll, and removes none.
  setMaxListeners(0, stopped.signal);
  // The end of the workflow cuts the current wait short.
  const ended = client.withAbortSignal(stopped.signal, () => client.workflow.getHandle(id).result()).catch(() => {});
  let wake: Promise<unknown> | undefined = ended;
  let lookForWorkersAt = Date.now() + LOOK_FOR_WORKERS_AFTER_MS;
  try {
    while (!session.closed.aborted) {
      const sighting = await lookUp(client, id).catch(unlessPassing(session));
      if (sighting === null)
        throw new SetupError(`Temporal no longer has ${id}. "autoreason show ${id}" gives its best draft.`);
      if (sighting) {
        const header = session.withLiveness(sighting.header);
        const isHeld = header.status === 'parked' && header.sequence > after;
        if ((isFinished(header.status) && !sighting.isOpen) || isHeld || session.lacksWorker(header)) {
          if (header.status === 'interrupted') await host?.done;
          await fillStore(session.store, client, sighting);
          yield { header, calls: [] };
          return;
        }
        if (header.status !== 'parked' && !isFinished(header.status)) yield { header, calls: callsIn(sighting) };
        if (Date.now() > lookForWorkersAt && header.taskQueue !== ownQueue(id)) {
          lookForWorkersAt = Number.POSITIVE_INFINITY;
          await warnOfNoWorker(session, client, header.taskQueue);
        }
      }
      const tick = sleep(POLL_MS, 'tick');
      if ((await Promise.race([tick, wake ?? tick])) !== 'tick') wake = undefined;
    }
  } finally {
    stopped.abort();
  }
}

function unlessPassing(session: Session): (error: unknown) => undefined {
  return (error) => {
    const cause = error instanceof ServiceError ? error.cause : error;
    if (session.closed.aborted || (isGrpcServiceError(cause) && PASSING_CODES.includes(cause.code))) return undefined;
    throw error;
  };
}

function callsIn({ description }: Sighting): JobUpdate['calls'] {
  return (description.raw.pendingActivities ?? [])
    .filter(({ activityType }) => activityType?.name === 'callModel')
    .map(({ activityId, lastFailure }) => ({
      title: (activityId ?? '').replace(/ #\d+$/, ''),
      ...(lastFailure?.message && { waiting: lastFailure.message }),
    }))
    .sort((a, b) => a.title.localeCompare(b.title));
}

async function warnOfNoWorker(session: Session, client: Client, name: string): Promise<void> {
  const request = { namespace: client.options.namespace, taskQueue: { name }, taskQueueType: TASK_QUEUE_TYPE_WORKFLOW };
  const found = await client.workflowService.describeTaskQueue(request).catch(() => null);
  if (found?.pollers.length !== 0) return;
  session.log(
    `No worker serves the queue "${name}", so this waits. Start "autoreason worker", or start jobs with --own-worker.`,
  );
}
