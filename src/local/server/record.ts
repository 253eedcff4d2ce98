import { join } from 'node:path';
import { readJsonFile } from '../../files/json-file.js';
import { isLocked } from '../../files/lock.js';

/** What is recorded beside the database. */
export interface ServerRecord {
  /** The id of the Temporal process. */
  pid: number;
  port: number;
  uiPort: number;
  /** As `temporal --version` prints it. The database may not survive a change of it. */
  version: string;
}

export interface ServerPaths {
  folder: string;
  database: string;
  record: string;
  log: string;
  /** If it exists, the next server to start compacts the database first. */
  compactRequest: string;
  /** Held by the running server, because Temporal lets two servers open one database, and runs then hang. */
  ownerLock: string;
  /** Held by whoever is starting or stopping the server. */
  startLock: string;
  /** Shared by all who use the server, which exits some time after the last has gone. */
  usersLock: string;
}

export function serverPaths(home: string): ServerPaths {
  const folder = join(home, 'server');
  const file = (name: string): string => join(folder, name);
  return {
    folder,
    database: file('temporal.db'),
    record: file('server.json'),
    log: file('server.log'),
    compactRequest: file('compact'),
    ownerLock: file('owner.lock'),
    startLock: file('start.lock'),
    usersLock: file('users.lock'),
  };
}

export function runningServer(home: string): ServerRecord | null {
  const paths = serverPaths(home);
  return isLocked(paths.ownerLock) ? readJsonFile<ServerRecord>(paths.record) : null;
}

export const EMBEDDED_NAMESPACE = 'autoreason';

export function addressesOf({ port, uiPort }: ServerRecord): { address: string; uiUrl: string } {
  return { address: `127.0.0.1:${port}`, uiUrl: `http://127.0.0.1:${uiPort}` };
}
