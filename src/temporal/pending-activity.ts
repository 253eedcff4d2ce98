import type { WorkflowExecutionDescription } from '@temporalio/client';

export type PendingActivity = NonNullable<WorkflowExecutionDescription['raw']['pendingActivities']>[number];
