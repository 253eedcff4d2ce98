// The process of a detached job. It serves the job until that ends or parks, and writes a batch's output.
import { openJob } from './autoreason.js';
import { hostJob } from './hosting.js';
import { Session } from './session.js';

const id = process.argv[2] ?? '';
const session = new Session({ log: console.error });
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => void session.close());
try {
  await hostJob(session, id);
  process.send?.('serving');
  await (await openJob(session, id)).result();
} finally {
  await session.close();
}
