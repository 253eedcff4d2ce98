// A team's own worker, on the cluster at TEMPORAL_ADDRESS, with autoreason's activities beside any of its own.
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from 'autoreason/activities';
import { tighten } from './workflows.mjs';

const { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace } = process.env;
const taskQueue = 'release-notes';
const connection = await NativeConnection.connect({ address });
const worker = await Worker.create({
  connection,
  namespace,
  taskQueue,
  workflowsPath: fileURLToPath(new URL('workflows.mjs', import.meta.url)),
  activities: createActivities({ strategies: [tighten] }),
  maxHeartbeatThrottleInterval: '2s',
});

const draft = 'We are really very pleased to be able to announce that, as of this release, exports now run faster.';
const published = await worker.runUntil(
  new Client({ connection, namespace }).workflow.execute('publishReleaseNote', {
    workflowId: process.argv[2] ?? `release-note-${Date.now()}`,
    taskQueue,
    args: [draft],
  }),
);
console.log(JSON.stringify(published));
await connection.close();
