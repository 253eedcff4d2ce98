// `npm run bench [NAME...]`. Each benchmark has a process to itself. All use the scripted model.
import { spawnSync } from 'node:child_process';
import { here } from './rig.mjs';

const ALL = [
  'thrifty',
  'bill',
  'disk',
  'start-up',
  'recovery',
  'overhead',
  'rate-limit',
  'throughput',
  'peer',
  'waits',
  'memory',
  'waiting',
  'service',
  'review',
];
const names = process.argv.length > 2 ? process.argv.slice(2) : ALL;
const unknown = names.find((name) => !ALL.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from ${ALL.join(', ')}.`);
  process.exit(2);
}
for (const name of names) {
  if (spawnSync(process.execPath, [here(`${name}.mjs`)], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
