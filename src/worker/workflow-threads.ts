// The SDK has no option to share a thread among workers, so this uses its inner modules. Check it when the SDK's minor
// version changes.
import { Worker as Thread } from 'node:worker_threads';
import { Worker, type WorkerOptions } from '@temporalio/worker';
import { ThreadedVMWorkflowCreator, WorkerThreadClient } from '@temporalio/worker/lib/workflow/threaded-vm';
import { builtFile } from '../files/package-files.js';

type CreateWorkflowCreator = (typeof Worker)['createWorkflowCreator'];
type GetBundle = (typeof Worker)['getOrCreateBundle'];

/** A quarter of V8's default, which the thread fills with garbage and never gives back. */
const YOUNG_HEAP_MB = 12;

/** The threads that run workflow code. Workers with the same code share one, which saves each about 80 MB and a second. */
export class WorkflowThreads {
  private readonly byCode = new Map<string, SharedThread>();

  /** Unless `isDebugged`, the thread leaves out two of the SDK's aids to debugging, which take much of its time. */
  createWorker(options: WorkerOptions, isDebugged: boolean): Promise<Worker> {
    const code = JSON.stringify([options.workflowsPath, options.workflowBundle, isDebugged]);
    const thread = this.byCode.get(code) ?? new SharedThread(isDebugged);
    this.byCode.set(code, thread);
    return class extends Worker {
      protected static override getOrCreateBundle: GetBundle = (...given) =>
        thread.bundle(() => Worker.getOrCreateBundle(...given));
      protected static override createWorkflowCreator: CreateWorkflowCreator = (...given) => thread.join(...given);
    }.create(options);
  }

  /** Call it once the workers have stopped. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.byCode.values()].map((thread) => thread.close()));
  }
}

class SharedThread {
  private bundled?: ReturnType<GetBundle>;
  private running?: { thread: Thread; creator: Promise<ThreadedVMWorkflowCreator> };
  private users = 0;

  constructor(private readonly isDebugged: boolean) {}

  bundle(make: () => ReturnType<GetBundle>): ReturnType<GetBundle> {
    this.bundled ??= make().catch((error) => {
      this.bundled = undefined;
      throw error;
    });
    return this.bundled;
  }

  /** A thread that no worker uses stays warm, but does not keep the process alive. */
  async join(...given: Parameters<CreateWorkflowCreator>): ReturnType<CreateWorkflowCreator> {
    this.running ??= this.start(...given);
    const { thread, creator } = this.running;
    thread.ref();
    this.users++;
    const leave = async (): Promise<void> => {
      if (--this.users === 0) thread.unref();
    };
    const shared = await creator.catch(async (error) => {
      await Promise.all([leave(), thread.terminate()]);
      throw error;
    });
    return { createWorkflow: (options) => shared.createWorkflow(options), destroy: leave };
  }

  async close(): Promise<void> {
    await this.running?.thread.terminate();
  }

  private start(
    ...[workflowBundle, options, logger]: Parameters<CreateWorkflowCreator>
  ): NonNullable<SharedThread['running']> {
    const { isDebugged } = this;
    const thread = new Thread(builtFile('worker/workflow-thread.cjs'), {
      workerData: { isDebugged },
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    thread.once('exit', () => {
      this.running = undefined;
    });
    const client = new WorkerThreadClient(thread, logger);
    const started = client.send({
      type: 'init',
      workflowBundle,
      // With a time limit, Node starts and joins a watchdog thread for every entry into the sandbox.
      isolateExecutionTimeoutMs: isDebugged ? options.isolateExecutionTimeoutMs : (undefined as never),
      reuseV8Context: true,
      registeredActivityNames: new Set(options.activities.keys()),
      hasPatchActivationCallback: false,
    });
    return { thread, creator: started.then(() => new ThreadedVMWorkflowCreator([client])) };
  }
}
