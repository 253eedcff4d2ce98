import { spawn } from 'node:child_process';
import { open } from 'node:fs/promises';
import { constants } from 'node:os';
import { maskInheritedDescriptors } from './descriptors.js';
import type { Limits, SandboxResult } from './job.js';
import { capExceeded } from './usage.js';

export interface Launch {
  command: readonly string[];
  variables: Record<string, string>;
  cwd?: string;
  /** The file to read as standard input. Default: no input. */
  stdinFile?: string;
  /** Given only for a sandbox. A sandbox also writes to descriptor 3 when it is set up, just before the command starts. */
  writableMounts?: readonly string[];
}

const WATCH_MS = 50;
/** How long to read output after exit. With no sandbox, a process can leave the group and hold the pipes open for ever. */
const DRAIN_MS = 2000;

/** Runs a command to its end or to a cap, and ends every process that it started. */
export async function supervise(launch: Launch, limits: Limits, signal?: AbortSignal): Promise<SandboxResult> {
  const stdin = launch.stdinFile === undefined ? undefined : await open(launch.stdinFile);
  try {
    return await spawnAndWatch(launch, stdin?.fd, limits, signal);
  } finally {
    await stdin?.close();
  }
}

function spawnAndWatch(
  launch: Launch,
  stdin: number | undefined,
  limits: Limits,
  signal?: AbortSignal,
): Promise<SandboxResult> {
  signal?.throwIfAborted();
  const [program = '', ...args] = launch.command;
  const { writableMounts } = launch;
  const grouped = process.platform !== 'win32';
  // `detached` starts a new session, so the command cannot reach the user's terminal.
  const child = spawn(program, args, {
    cwd: launch.cwd,
    env: launch.variables,
    detached: grouped,
    stdio: [stdin ?? 'ignore', 'pipe', 'pipe', writableMounts ? 'pipe' : 'ignore', ...maskInheritedDescriptors()],
  });
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let room = limits.outputBytes;
  let started = false;
  let cap: keyof Limits | undefined;

  const kill = (): void => {
    try {
      if (child.pid) process.kill(grouped ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // The process group has already exited.
    }
  };
  const stopAt = (reached: keyof Limits | undefined): void => {
    cap ??= reached;
    if (reached) kill();
  };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.on('data', (chunk: Buffer) => {
      if (room > 0) output[name].push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) stopAt('outputBytes');
    });
  }
  const onStart = (): void => {
    started = true;
  };
  if (writableMounts) child.stdio[3]?.on('data', onStart);
  else child.on('spawn', onStart);

  const clock = setTimeout(() => stopAt('seconds'), limits.seconds * 1000);
  const watch = setInterval(() => {
    if (started && child.pid) stopAt(capExceeded(child.pid, writableMounts ?? [], limits));
  }, WATCH_MS);
  const stopWatching = (): void => {
    clearTimeout(clock);
    clearInterval(watch);
    signal?.removeEventListener('abort', kill);
  };
  signal?.addEventListener('abort', kill);
  child.on('error', (error) => output.stderr.push(Buffer.from(error.message)));
  child.on('exit', () => {
    stopWatching();
    kill();
    setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, DRAIN_MS).unref();
  });

  return new Promise((resolve, reject) => {
    child.on('close', (code, killedBy) => {
      stopWatching();
      const texts = {
        stdout: Buffer.concat(output.stdout).toString(),
        stderr: Buffer.concat(output.stderr).toString(),
      };
      if (signal?.aborted) reject(signal.reason);
      else if (cap) resolve({ ...texts, outcome: 'capped', cap });
      else if (!started) resolve({ ...texts, outcome: 'broken' });
      else resolve({ ...texts, outcome: 'exited', exitCode: code ?? 128 + constants.signals[killedBy ?? 'SIGKILL'] });
    });
  });
}
