import type { WorkflowHandle } from '@temporalio/client';
import { isNotFound } from './not-found.js';

export async function terminateIfOpen(workflow: WorkflowHandle, reason: string): Promise<void> {
  await workflow.terminate(reason).catch((error) => {
    if (!isNotFound(error)) throw error;
  });
}
