// The program of service.mjs. It runs as many jobs at once as each message asks for.
import { Autoreason } from 'autoreason';
import { TASK } from './rig.mjs';

const client = new Autoreason({ config: {} });
process.on('message', async ({ jobs, strategy }) => {
  const startedAt = Date.now();
  const results = await Promise.all(Array.from({ length: jobs }, () => client.run({ task: TASK, strategy })));
  process.send({ startedAt, failed: results.filter(({ succeeded }) => !succeeded).length });
});
process.on('disconnect', () => client.close());
