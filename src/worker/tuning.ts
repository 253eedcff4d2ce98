import type { WorkerOptions } from '@temporalio/worker';

/** A call mostly waits on its provider, so a worker takes many at once. docs/benchmarks.md has the measurements. */
export const TUNING = {
  maxConcurrentActivityTaskExecutions: 1000,
  maxConcurrentWorkflowTaskExecutions: 40,
  maxConcurrentWorkflowTaskPolls: 20,
  maxConcurrentActivityTaskPolls: 20,
  maxEagerActivityReservationsPerWorkflowTask: 8,
  // A run that falls out of the cache must replay its history, so this exceeds the usual number under way.
  maxCachedWorkflows: 400,
  // After a kill, the next workflow task waits this long for the dead worker.
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '2s',
  // At the default of 5 s, a machine that stalls amid a workflow task aborts the whole process. The SDK reads this
  // option but does not declare it.
  isolateExecutionTimeout: '10m',
} satisfies Partial<WorkerOptions & { isolateExecutionTimeout: string }>;

/** For a queue that holds a single run. Each poll is a request that the server keeps open. */
export const FEW_POLLERS = {
  maxConcurrentWorkflowTaskPolls: 2,
  maxConcurrentActivityTaskPolls: 2,
} satisfies Partial<WorkerOptions>;
