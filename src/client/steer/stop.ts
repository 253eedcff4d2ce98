import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { InputError, SetupError } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import { collectorId } from '../../core/job/batch-tier.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import { LOST, STOPPED } from '../../store/salvage.js';
import { describeIfAny, latestExecution } from '../hosting/executions.js';
import { lacksWorker } from '../hosting/own-queue.js';
import { syncJob } from '../hosting/sync.js';
import { obstacleOf } from '../read/pending-work.js';
import type { Session } from '../session.js';
import { ACKNOWLEDGE_WITHIN_MS } from './acknowledgement.js';
import { closeIfLost } from './lost-job.js';
import { signal } from './signals.js';

/** On a fleet, this gives another worker the time to take a workflow task that one has failed. */
const STUCK_AFTER_MS = 10_000;
const CANCEL_WITHIN_MS = 15 * 60_000;

type Parts = Pick<Session, 'setup' | 'store' | 'connection' | 'hosting' | 'workers'>;

/** Ends a job. One whose workflow cannot take the signal is terminated. */
export async function stopJob(session: Parts, header: Header): Promise<void> {
  const { setup, store, connection } = session;
  const { id } = header;
  const { client } = await connection.open();
  if (lacksWorker(store, header) && (await hasBatches(client, id))) await assertCanCancel(session, id);
  const obstacle = (await signal(client, id, 'stop', [])) ? await deliver(session, client, header) : undefined;
  if (obstacle !== undefined) {
    setup.log(`${id} is ended by force, because no worker can take it further: ${obstacle}`);
    await terminate(client, id, obstacle);
  }
  const isKnownToTemporal = (await syncJob(connection, store, id)) !== null;
  await closeIfLost(session, id, STOPPED);
  // The store cannot tell what such a job has spent, but it must not read as open for ever.
  const stored = store.header(id);
  if (!isKnownToTemporal && stored && !isFinished(stored.status))
    await store.saveHeader({ ...stored, ...LOST, parked: undefined });
}

/** Waits for the job to end, with a worker that calls no model if it has none. Gives what keeps it from ending. */
async function deliver({ setup, store, workers }: Parts, client: Client, header: Header): Promise<string | undefined> {
  const { id } = header;
  const isIdle = lacksWorker(store, header);
  const usesBatches = await hasBatches(client, id);
  if (usesBatches) setup.log("Cancelling the job's batches at the provider, which may take ten minutes.");
  try {
    if (isIdle) await workers.start(id, usesBatches ? { sendsNothing: true } : { workflowsOnly: true });
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof InputError)) throw error;
    if (workers.isOnlyMachine) return error.message;
    setup.log(error.message);
  }
  try {
    const withinMs = usesBatches ? CANCEL_WITHIN_MS : ACKNOWLEDGE_WITHIN_MS;
    let deadline = Date.now() + withinMs;
    let fewestRows = Number.POSITIVE_INFINITY;
    for (let lastHealthyAt = Date.now(); lastHealthyAt < deadline; await sleep(100)) {
      const execution = await latestExecution(client, id);
      if (!execution?.isOpen) return undefined;
      // Thousands of rows take minutes to end, so the wait lasts for as long as they grow fewer.
      const rows = execution.header.kind === 'batch' ? execution.header.active.length : 0;
      if (rows < fewestRows) deadline = Date.now() + withinMs;
      fewestRows = Math.min(fewestRows, rows);
      const obstacle = await obstacleOf(client, execution);
      if (obstacle === undefined) lastHealthyAt = Date.now();
      else if (Date.now() - lastHealthyAt >= STUCK_AFTER_MS) return obstacle;
    }
    setup.log(
      usesBatches
        ? `The provider has not ended the job's batches yet. The job ends once it has: run "autoreason stop ${id}" again.`
        : 'No worker has taken the stop yet. It is in history, and applies as soon as one does.',
    );
    return undefined;
  } finally {
    if (isIdle) await workers.of(jobIdOf(id))?.stop();
  }
}

async function hasBatches(client: Client, id: string): Promise<boolean> {
  return (await describeIfAny(client, collectorId(jobIdOf(id))))?.status.name === 'RUNNING';
}

/** Without its key, a batch would go on at the provider, and its answers would be lost. */
async function assertCanCancel({ setup, store }: Parts, id: string): Promise<void> {
  const [{ providersOfJob }, { locateModel, missingKeyMessage }, { namedModels }] = await Promise.all([
    import('../hosting/worker-settings.js'),
    import('../../config/providers.js'),
    import('../../core/settings/models.js'),
  ]);
  const providers = await providersOfJob(setup, store, jobIdOf(id));
  const keyless = namedModels(store.spec(jobIdOf(id)))
    .map((model) => locateModel(model, providers).provider)
    .find(({ batch, missingVariable }) => batch && missingVariable);
  if (keyless)
    throw new SetupError(`${id} has batches at its provider, which stop must cancel. ${missingKeyMessage(keyless)}`);
}

async function terminate(client: Client, id: string, reason: string): Promise<void> {
  try {
    await client.workflow.getHandle(id).terminate(`Stopped. ${reason}`);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
}
