import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { acquireLock } from '../../files/lock.js';
import { shrinksByItself } from './database.js';
import { ensureServer, stopServer } from './ensure.js';
import { runningServer, serverPaths } from './record.js';

/** Longer than the look that the server's supervisor takes at the same lock. */
const ALONE_WITHIN_MS = 300;

/**
 * Gives back all the free space of the server's database, and leaves the server stopped. False, and it does nothing, if
 * anyone is using the server. Node 20 has no SQLite, so the server does the work as it starts.
 */
export async function compactServer(home: string, env: Environment, log: (line: string) => void): Promise<boolean> {
  const paths = serverPaths(home);
  if (!existsSync(paths.database)) return true;
  const alone = await acquireLock(paths.usersLock, ALONE_WITHIN_MS);
  if (!alone) return false;
  try {
    await stopServer(home);
    writeFileSync(paths.compactRequest, '');
    await untilStarted(home, env, log);
    await stopServer(home);
  } finally {
    rmSync(paths.compactRequest, { force: true });
    alone.release();
  }
  if (shrinksByItself(paths.database)) return true;
  throw new SetupError(
    `${paths.database} could not be compacted. That needs twice as much free space as the jobs that are left in it take. Free some, and prune again.`,
  );
}

/** To rewrite a large database takes longer than a start may. */
async function untilStarted(home: string, env: Environment, log: (line: string) => void): Promise<void> {
  try {
    await ensureServer(home, env, log);
  } catch (error) {
    if (!runningServer(home)) throw error;
    log('The embedded server is still compacting its database.');
    await untilStarted(home, env, log);
  }
}
