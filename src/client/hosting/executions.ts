import { type Client, type WorkflowExecutionDescription, WorkflowNotFoundError } from '@temporalio/client';
import { BATCH_WORKFLOW, type Header } from '../../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW } from '../../core/job/contract.js';
import { isFinished } from '../../core/job/record.js';

/** Enough to find recent work, without paging through a large cluster's whole past. */
const MOST_FROM_CLUSTER = 1000;

/** One execution of a job's workflow, as Temporal describes it. */
export interface Execution {
  header: Header;
  description: WorkflowExecutionDescription;
  isOpen: boolean;
}

export function describeIfAny(client: Client, id: string): Promise<WorkflowExecutionDescription | null> {
  return client.workflow
    .getHandle(id)
    .describe()
    .catch((error) => {
      if (error instanceof WorkflowNotFoundError) return null;
      throw error;
    });
}

/** The header comes from the memo, so this needs no worker. Null if Temporal does not have the job. */
export async function latestExecution(client: Client, id: string): Promise<Execution | null> {
  const description = await describeIfAny(client, id);
  const header = description && headerIn(description);
  return header && { header, description, isOpen: description.status.name === 'RUNNING' };
}

function headerIn({ memo, status }: Pick<WorkflowExecutionDescription, 'memo' | 'status'>): Header | null {
  const header = memo?.[HEADER_MEMO] as Header | undefined;
  if (!header) return null;
  if (status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW' || isFinished(header.status)) return header;
  return {
    ...header,
    status: 'failed',
    parked: undefined,
    error: `Its workflow is ${status.name.toLowerCase()} in Temporal.`,
  };
}

/** The latest header of each run and batch that Temporal has, without the batches' rows. */
export async function listHeaders(client: Client): Promise<Header[]> {
  const query = `WorkflowType IN ('${RUN_WORKFLOW}', '${BATCH_WORKFLOW}') AND ParentWorkflowId IS NULL`;
  const latest = new Map<string, Header>();
  for await (const execution of client.workflow.list({ query })) {
    const header = headerIn(execution);
    if (header && header.sequence >= (latest.get(header.id)?.sequence ?? 0)) latest.set(header.id, header);
    if (latest.size >= MOST_FROM_CLUSTER) break;
  }
  return [...latest.values()];
}
