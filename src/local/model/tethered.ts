import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Environment } from '../../files/folders.js';

// The system closes a pipe however its holder dies, so the end of input is the one sign that survives SIGKILL.
const GUARD = `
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

export interface Tethered {
  running(): boolean;
  /** The end of what the program has printed. */
  output(): string;
  stop(): Promise<void>;
}

/** Starts a program that ends, with its children, when this process does. It does not keep this process alive. */
export function spawnTethered(command: string[], env: Environment): Tethered {
  // Detached, so that Ctrl-C reaches only this process, which may still want the program while it winds down.
  const guard: ChildProcess = spawn(process.execPath, ['-e', GUARD, '--', ...command], {
    env: { ...env, NODE_OPTIONS: '' },
    stdio: ['pipe', 'ignore', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  let output = '';
  let running = true;
  guard.stderr?.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-2000);
  });
  const ended = new Promise<void>((resolve) => guard.on('close', () => resolve()).on('error', () => resolve())).then(
    () => {
      running = false;
    },
  );
  const handles = [guard, guard.stdin as Socket, guard.stderr as Socket];
  for (const handle of handles) handle.unref();
  return {
    running: () => running,
    output: () => output,
    async stop() {
      if (!running) return;
      for (const handle of handles) handle.ref();
      guard.stdin?.destroy();
      await ended;
    },
  };
}
