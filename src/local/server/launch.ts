import { execFile, fork } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import getPort, { clearLockedPorts } from 'get-port';
import { parseDuration } from '../../core/text/duration.js';
import type { Environment } from '../../files/folders.js';
import { readJsonFile } from '../../files/json-file.js';
import { builtFile } from '../../files/package-files.js';
import { findProgram } from '../programs.js';
import { type ServerRecord, serverPaths } from './record.js';
import type { SupervisorOptions } from './supervisor.js';

const DEFAULT_IDLE_MS = 300_000;
/** Below the range that systems use for outgoing connections, so that a port stays free between starts. */
const PORTS = { from: 20_000, to: 32_000 };

/** Starts the server's process, on its recorded ports if they are free, so that running workers find it again. */
export async function launchServer(home: string, env: Environment, log: (line: string) => void): Promise<void> {
  const paths = serverPaths(home);
  const before = readJsonFile<ServerRecord>(paths.record);
  // Another version may not read the database, so the one that wrote it stays in use.
  const proven = existsSync(paths.database) ? before?.version : undefined;
  const binary = await findProgram('temporal', { env, log, proven });
  const version = (await promisify(execFile)(binary, ['--version'])).stdout.trim();
  if (before && before.version !== version)
    log(`The embedded server has changed from "${before.version}" to "${version}".`);
  // get-port withholds a port that it has just given out, but a restart needs the same ports again.
  clearLockedPorts();
  const options: SupervisorOptions = {
    home,
    binary,
    version,
    port: await choosePort(before?.port),
    uiPort: await choosePort(before?.uiPort),
    idleMs: parseDuration(env.AUTOREASON_SERVER_IDLE ?? '') ?? DEFAULT_IDLE_MS,
  };
  const output = openSync(paths.log, 'w');
  const supervisor = fork(builtFile('local/server/supervisor.js'), [JSON.stringify(options)], {
    cwd: home,
    // The supervisor outlives this command, so it gets none of the command's API keys.
    env: { PATH: env.PATH, HOME: env.HOME, SystemRoot: env.SystemRoot },
    execArgv: [],
    detached: true,
    stdio: ['ignore', output, output, 'ipc'],
  });
  closeSync(output);
  await Promise.race([once(supervisor, 'message'), once(supervisor, 'exit')]);
  if (supervisor.connected) supervisor.disconnect();
  supervisor.unref();
}

/** The recorded port if it is free, or else a random one, so that homes which start together do not collide. */
function choosePort(recorded: number | undefined): Promise<number> {
  const others = Array.from({ length: 100 }, () => randomInt(PORTS.from, PORTS.to));
  return getPort({ host: '127.0.0.1', port: recorded ? [recorded, ...others] : others });
}
