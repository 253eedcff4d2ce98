import { execFile, fork } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { parseDuration } from '../../core/text/duration.js';
import type { Environment } from '../../files/folders.js';
import { readJsonFile } from '../../files/json-file.js';
import { builtFile } from '../../files/package-files.js';
import { findProgram } from '../programs.js';
import type { KeeperOrders } from './keeper.js';
import { type ServerRecord, serverPlace } from './place.js';

const DEFAULT_IDLE_MS = 300_000;

/** Starts the server's process, on its recorded ports if they are free, so that running workers find it again. */
export async function launchServer(home: string, env: Environment, log: (line: string) => void): Promise<void> {
  const place = serverPlace(home);
  const binary = await findProgram('temporal', { env, log });
  const version = (await promisify(execFile)(binary, ['--version'])).stdout.trim();
  const before = readJsonFile<ServerRecord>(place.record);
  if (before && before.version !== version)
    log(`The embedded server has changed from "${before.version}" to "${version}".`);
  const port = await freePort(before?.port);
  const orders: KeeperOrders = {
    home,
    binary,
    version,
    port,
    uiPort: await freePort(before?.uiPort, port),
    idleMs: parseDuration(env.AUTOREASON_SERVER_IDLE ?? '') ?? DEFAULT_IDLE_MS,
  };
  const output = openSync(place.log, 'w');
  const keeper = fork(builtFile('local/server/keeper.js'), [JSON.stringify(orders)], {
    cwd: home,
    // It outlives this command, so it gets none of its keys.
    env: { PATH: env.PATH, HOME: env.HOME, SystemRoot: env.SystemRoot },
    execArgv: [],
    detached: true,
    stdio: ['ignore', output, output, 'ipc'],
  });
  closeSync(output);
  await Promise.race([once(keeper, 'message'), once(keeper, 'exit')]);
  if (keeper.connected) keeper.disconnect();
  keeper.unref();
}

async function freePort(preferred: number | undefined, taken?: number): Promise<number> {
  // Below the range from which systems give ports to outgoing connections, so that it stays free between starts.
  const any = (): number => randomInt(20_000, 32_000);
  for (let port = preferred ?? any(); ; port = any()) {
    const probe = createServer().listen(port, '127.0.0.1');
    const isFree = await once(probe, 'listening').then(
      () => true,
      () => false,
    );
    await new Promise((resolve) => probe.close(resolve));
    if (isFree && port !== taken) return port;
  }
}
