import { type ExternalWorkflowHandle, getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';

/** The batch of which this run is a row. */
export function batchHandle(): ExternalWorkflowHandle {
  const { parent } = workflowInfo();
  if (!parent) throw new Error('Only a child of a batch can be a row.');
  return getExternalWorkflowHandle(parent.workflowId);
}
