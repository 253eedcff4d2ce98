import {
  type Client,
  type WorkflowExecutionDescription,
  type WorkflowExecutionInfo,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { BATCH_WORKFLOW, type Header } from '../../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW } from '../../core/job/contract.js';
import { isFinished } from '../../core/job/record.js';
import { SEARCH_KEYS } from '../../core/job/search-attributes.js';
import { isSearchable } from '../../temporal/search-attributes.js';

const MOST_IDS_IN_QUERY = 200;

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
  const latest = new Map<string, Header>();
  const gather = async (query: string, isJob: (execution: WorkflowExecutionInfo) => boolean): Promise<void> => {
    for await (const execution of client.workflow.list({ query })) {
      const header = isJob(execution) && headerIn(execution);
      if (header && header.sequence >= (latest.get(header.id)?.sequence ?? 0)) latest.set(header.id, header);
    }
  };
  await gather(`WorkflowType IN ('${RUN_WORKFLOW}', '${BATCH_WORKFLOW}') AND ParentWorkflowId IS NULL`, () => true);

  // A child is a row, or a run that a team's own workflow started. The query leaves out as many rows as it can.
  const batches = [...latest.values()].filter((header) => header.kind === 'batch');
  const largest = batches.sort((a, b) => b.rows.total - a.rows.total).slice(0, MOST_IDS_IN_QUERY);
  const conditions = [
    `WorkflowType = '${RUN_WORKFLOW}' AND ParentWorkflowId IS NOT NULL`,
    largest.length > 0 && `ParentWorkflowId NOT IN (${largest.map(({ id }) => `'${id}'`).join(', ')})`,
    (await isSearchable(client)) && `${SEARCH_KEYS.batch.name} IS NULL`,
  ];
  const isRow = ({ workflowId, parentExecution }: WorkflowExecutionInfo): boolean =>
    workflowId.replace(/\/\d+(\.\d+)?$/, '') === parentExecution?.workflowId;
  await gather(conditions.filter(Boolean).join(' AND '), (execution) => !isRow(execution));
  return [...latest.values()];
}
