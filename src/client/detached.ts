// The entry point of a detached job's process. It serves the job until that ends or parks, and writes a batch's output.
import { Autoreason } from './autoreason.js';

const id = process.argv[2] ?? '';
const client = new Autoreason({ log: console.error });
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => void client.close());
try {
  await client.session.workers.start(id);
  process.send?.('serving');
  await (await client.get(id)).result();
} finally {
  await client.close();
}
