import { mkdirSync, readFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../core/errors.js';
import { excerpt } from '../../core/text/quoting.js';
import type { Environment } from '../../files/folders.js';
import { isLocked, withLock } from '../../files/lock.js';
import { launchServer } from './launch.js';
import { runningServer, type ServerRecord, serverPaths } from './record.js';

const START_TIMEOUT_MS = 90_000;
/** A start can lose a port to another process between the check that it is free and the bind. */
const LAUNCHES = 3;

/** The home's server, started if it is not running. Unless the caller holds `usersLock`, the server may exit as idle. */
export function ensureServer(home: string, env: Environment, log: (line: string) => void): Promise<ServerRecord> {
  const paths = serverPaths(home);
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  return withLock(paths.startLock, async () => {
    const deadline = Date.now() + START_TIMEOUT_MS;
    for (let launches = 0; Date.now() < deadline; await sleep(50)) {
      const server = runningServer(home);
      if (server && (await isListening(server.port))) return server;
      if (isLocked(paths.ownerLock)) continue;
      if (launches++ === LAUNCHES) break;
      await launchServer(home, env, log);
    }
    const logTail = excerpt(readFileSync(paths.log, 'utf8').slice(-300), 300);
    throw new SetupError(
      `The embedded Temporal server did not start: ${logTail || 'it printed nothing'}. See ${paths.log}. If its version has changed, set AUTOREASON_TEMPORAL_BIN to the old one, or move ${paths.folder} away; finished runs stay readable.`,
    );
  });
}

/** False if none was running. */
export function stopServer(home: string): Promise<boolean> {
  const paths = serverPaths(home);
  return withLock(paths.startLock, async () => {
    const server = runningServer(home);
    if (!server) return false;
    const killAt = Date.now() + 10_000;
    signal(server.pid, 'SIGTERM');
    while (isLocked(paths.ownerLock)) {
      if (Date.now() > killAt) signal(server.pid, 'SIGKILL');
      await sleep(50);
    }
    return true;
  });
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(port, '127.0.0.1');
    socket.on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}
