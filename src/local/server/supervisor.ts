// A separate process that runs the Temporal server, and stops it once nobody has used it for `idleMs`.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeJsonFile } from '../../files/json-file.js';
import { acquireLock } from '../../files/lock.js';
import { databaseFlags } from './database.js';
import { type ServerRecord, serverPaths } from './record.js';

export interface SupervisorOptions extends Omit<ServerRecord, 'pid'> {
  home: string;
  binary: string;
  idleMs: number;
}

const POLL_MS = 1000;

const DYNAMIC_CONFIG = {
  'system.enableActivityEagerExecution': true,
  // The default keeps 128,000 workflows in memory, so a long batch would grow without end. 500 rows may be live.
  'history.hostLevelCacheMaxSize': 600,
  'history.cacheMaxSize': 600,
  // The default holds up each deletion for up to a minute. We delete only what its batch knows to have ended.
  'history.transferProcessorEnsureCloseBeforeDelete': false,
  // The development server reads its search attributes from the database at every use. Ours are added once.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
  // One machine needs no partitions, and each costs pollers and writes.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
};

const { home, binary, idleMs, ...record } = JSON.parse(process.argv[2] ?? '') as SupervisorOptions;
const paths = serverPaths(home);
const owner = await acquireLock(paths.ownerLock, 1000);
if (!owner) process.exit(0);

const server = spawn(
  binary,
  [
    ...['server', 'start-dev', '--ip', '127.0.0.1', '--port', String(record.port), '--ui-port', String(record.uiPort)],
    ...[...databaseFlags(paths), '--log-level', 'error'],
    ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${value}`]),
  ],
  {
    // The server inherits the lock, so no second one can start even if this process is killed.
    stdio: ['ignore', 'inherit', 'inherit', owner.descriptor],
    // By default Go lets its heap grow to twice its live size.
    env: { ...process.env, GOGC: '75' },
    windowsHide: true,
  },
);
server.on('exit', () => process.exit(0));
process.on('SIGTERM', () => server.kill());
await writeJsonFile(paths.record, { ...record, pid: server.pid });
process.send?.('started');

for (let usedAt = Date.now(); existsSync(paths.record); await sleep(POLL_MS)) {
  const exclusive = await acquireLock(paths.usersLock, 0);
  if (!exclusive) usedAt = Date.now();
  // The lock is kept while the server stops, so a new client waits and then starts a fresh one.
  else if (Date.now() - usedAt >= idleMs) break;
  exclusive?.release();
}
server.kill();
setTimeout(() => server.kill('SIGKILL'), 10_000);
