// A worker for the bare workflow, with the same tuning as ours.
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Worker } from '@temporalio/worker';
import { installRuntime } from '../dist/worker/runtime.js';
import { TUNING } from '../dist/worker/tuning.js';
import { plainCaller } from './plain-call.mjs';
import { here } from './rig.mjs';

const [address, namespace, baseUrl] = process.argv.slice(2);
installRuntime({});
const worker = await Worker.create({
  ...TUNING,
  connection: await NativeConnection.connect({ address }),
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
