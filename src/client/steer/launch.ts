import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { uiSummary } from '../../core/display/temporal-ui.js';
import { BATCH_WORKFLOW, type BatchInput, type Header } from '../../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW, type RunInput } from '../../core/job/contract.js';
import { searchAttributesOf } from '../../core/job/search-attributes.js';
import { isSearchable } from '../../temporal/search-attributes.js';
import { assertDetachable, startDetachedWorker } from '../hosting/detach.js';
import { lacksWorker, ownQueue } from '../hosting/own-queue.js';
import { saveWorkerSettings } from '../hosting/worker-settings.js';
import type { Session } from '../session.js';

/** Starts an execution of a job. False if the id is in use: by an open one, or for a new job by any. */
export async function launch(
  { connection, store, foreground }: Pick<Session, 'connection' | 'store' | 'foreground'>,
  header: Header,
  input: RunInput | BatchInput,
): Promise<boolean> {
  const { client } = await connection.open();
  if (header.sequence > 0) await store.saveRelaunch(header);
  try {
    await client.workflow.start(header.kind === 'run' ? RUN_WORKFLOW : BATCH_WORKFLOW, {
      workflowId: header.id,
      taskQueue: header.taskQueue,
      args: [input],
      memo: { [HEADER_MEMO]: header },
      typedSearchAttributes: (await isSearchable(client))
        ? searchAttributesOf({ ...header, status: 'running' }, input.spec)
        : [],
      staticSummary: uiSummary(header.strategy, header.title),
      workflowIdReusePolicy:
        header.sequence === 0 && !store.prunedStart(header.id) ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE',
    });
    foreground.latestJob = header.id;
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

/** Starts a worker for a job that has a queue to itself, unless it has one. */
export async function ensureWorker(
  { setup, store, workers, foreground }: Pick<Session, 'setup' | 'store' | 'workers' | 'foreground'>,
  header: Header,
  detach: boolean,
): Promise<void> {
  foreground.latestJob = header.id;
  if (header.taskQueue !== ownQueue(header.id)) return;
  if (detach) assertDetachable(setup);
  await saveWorkerSettings(setup, store, header.id);
  await workers.untilRetired(header.id);
  if (!lacksWorker(store, header)) return;
  await (detach ? startDetachedWorker(setup, store, header) : workers.start(header.id));
}
