// A worker for the bare workflow, with our connection and options. With "lean" it has our workflow thread too.
import { bundleWorkflowCode, DefaultLogger, Worker } from '@temporalio/worker';
import { connectWorker } from '../dist/worker/connection.js';
import { installRuntime } from '../dist/worker/runtime.js';
import { TUNING } from '../dist/worker/tuning.js';
import { WorkflowThreads } from '../dist/worker/workflow-threads.js';
import { plainCaller } from './plain-call.mjs';
import { here } from './rig.mjs';

const [address, namespace, baseUrl, thread] = process.argv.slice(2);
installRuntime({});
const create = (options) =>
  thread === 'lean' ? new WorkflowThreads().createWorker(options, false) : Worker.create(options);
const worker = await create({
  ...TUNING,
  connection: await connectWorker({ address }),
  namespace,
  taskQueue: 'bare',
  workflowBundle: await bundleWorkflowCode({
    workflowsPath: here('bare-workflow.mjs'),
    logger: new DefaultLogger('WARN'),
  }),
  activities: { call: plainCaller(baseUrl) },
});
process.on('disconnect', () => process.exit());
await worker.run();
