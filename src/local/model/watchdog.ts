import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Environment } from '../../files/folders.js';

// A small process that runs the program, and kills it when its own standard input closes.
// The system closes that pipe whenever the parent dies, even by SIGKILL.
const WATCHDOG = `
const { spawn, spawnSync } = require('node:child_process');
const [command, ...args] = process.argv.slice(1);
const windows = process.platform === 'win32';
const child = spawn(command, args, { stdio: ['ignore', 2, 2], detached: !windows, windowsHide: true });
const killAll = () => {
  try {
    if (windows) spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f']);
    else process.kill(-child.pid, 'SIGKILL');
  } catch {}
};
child.on('error', (error) => { console.error(error.message); process.exit(1); });
child.on('exit', () => { killAll(); process.exit(); });
process.stdin.on('close', killAll).resume();
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, killAll);
`;

export interface WatchedProcess {
  running(): boolean;
  /** The end of what the program has printed. */
  output(): string;
  stop(): Promise<void>;
}

/** Starts a program that ends, with its children, when this process does. It does not keep this process alive. */
export function spawnWithWatchdog(command: string[], env: Environment): WatchedProcess {
  // Detached, so that Ctrl-C reaches only this process, which may still need the program while it shuts down.
  const watchdog: ChildProcess = spawn(process.execPath, ['-e', WATCHDOG, '--', ...command], {
    env: { ...env, NODE_OPTIONS: '' },
    stdio: ['pipe', 'ignore', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  let output = '';
  let running = true;
  watchdog.stderr?.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-2000);
  });
  const ended = new Promise<void>((resolve) => watchdog.on('close', () => resolve()).on('error', () => resolve())).then(
    () => {
      running = false;
    },
  );
  const handles = [watchdog, watchdog.stdin as Socket, watchdog.stderr as Socket];
  for (const handle of handles) handle.unref();
  return {
    running: () => running,
    output: () => output,
    async stop() {
      if (!running) return;
      for (const handle of handles) handle.ref();
      watchdog.stdin?.destroy();
      await ended;
    },
  };
}
