import { Worker as Thread } from 'node:worker_threads';
import { Worker } from '@temporalio/worker';
import { ThreadedVMWorkflowCreator, WorkerThreadClient } from '@temporalio/worker/lib/workflow/threaded-vm';
import { builtFile } from '../files/package-files.js';

type CreateWorkflowCreator = (typeof Worker)['createWorkflowCreator'];

/**
 * A worker for workflow code that is known to yield. It leaves out two aids to debugging, which take much of the workflow
 * thread's time. The SDK has no option for either, so this uses its inner modules: check it when the SDK's minor version changes.
 */
export class LeanWorker extends Worker {
  protected static override async createWorkflowCreator(
    ...[workflowBundle, options, logger]: Parameters<CreateWorkflowCreator>
  ): ReturnType<CreateWorkflowCreator> {
    if (options.debugMode) return Worker.createWorkflowCreator(workflowBundle, options, logger);
    const thread = new WorkerThreadClient(new Thread(builtFile('worker/workflow-thread.cjs')), logger);
    await thread.send({
      type: 'init',
      workflowBundle,
      // With a time limit, Node starts and joins a watchdog thread for every entry into the sandbox.
      isolateExecutionTimeoutMs: undefined as never,
      reuseV8Context: true,
      registeredActivityNames: new Set(options.activities.keys()),
      hasPatchActivationCallback: false,
    });
    return new ThreadedVMWorkflowCreator([thread]);
  }
}
