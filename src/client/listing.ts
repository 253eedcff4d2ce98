import { messageOf } from '../core/errors.js';
import { BATCH_WORKFLOW, type Header } from '../core/job/batch.js';
import { RUN_WORKFLOW } from '../core/job/contract.js';
import { usesCluster } from '../files/folders.js';
import type { Session } from './session.js';

/** Enough to find recent work, without paging through a large cluster's whole past. */
const MOST_FROM_CLUSTER = 1000;

/** Runs and batches, newest first, without the batches' rows. */
export async function listJobs(session: Session): Promise<Header[]> {
  const stored = session.store.headers((error) => session.log(messageOf(error)));
  const byId = new Map(
    [...stored, ...(usesCluster(session.env) ? await onCluster(session) : [])].map((header) => [header.id, header]),
  );
  return [...byId.values()]
    .map((header) => session.withLiveness(header))
    .sort((a, b) => (a.startedAt < b.startedAt ? 1 : -1));
}

async function onCluster(session: Session): Promise<Header[]> {
  const [{ client }, { headerIn, wasPruned }] = await Promise.all([session.cluster(), import('./sync.js')]);
  const query = `WorkflowType IN ('${RUN_WORKFLOW}', '${BATCH_WORKFLOW}') AND ParentWorkflowId IS NULL`;
  const latest = new Map<string, Header>();
  for await (const execution of client.workflow.list({ query })) {
    const header = headerIn(execution);
    if (header && header.sequence >= (latest.get(header.id)?.sequence ?? 0)) latest.set(header.id, header);
    if (latest.size >= MOST_FROM_CLUSTER) break;
  }
  return [...latest.values()].filter((header) => !wasPruned(session, header));
}
