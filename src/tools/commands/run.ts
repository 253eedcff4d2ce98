import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseDuration } from '../../core/text/duration.js';
import { DEFAULT_LIMITS, type SandboxJob, type SandboxResult } from '../../sandbox/job.js';
import { runSandboxed } from '../../sandbox/run.js';
import { supervise } from '../../sandbox/supervise.js';
import { withTemporaryFolder } from '../../sandbox/temporary-folder.js';

/** `env` must hold no keys, because a command that runs outside the sandbox inherits it. */
export type CommandOptions = Pick<SandboxJob, 'env' | 'unsafe' | 'signal'>;

export interface CommandJob extends Pick<SandboxJob, 'workdir' | 'readOnly' | 'runtimes' | 'variables'> {
  /** A program with its arguments, or a shell command, which finds the text's file in $AUTOREASON_DRAFT. */
  command: string | readonly string[];
  /** What a model wrote. It is never part of the command line. */
  text: string;
  /** The name under which `text` is saved. */
  file: string;
  /** Default: `text`. */
  stdin?: string;
  /** Seconds, or a duration such as "2m". Default: 10 seconds. */
  timeout?: string | number;
  memoryMb?: number;
  /** Run in this folder with the worker's rights and no sandbox. Only for a command that does not execute `text`. */
  hostFolder?: string;
}

/** Runs a check, a test or a verifier on a model's text, until it ends or reaches a limit. */
export function runCommand(job: CommandJob, options: CommandOptions): Promise<SandboxResult> {
  const { command, text, file, stdin = text, timeout = DEFAULT_LIMITS.seconds, memoryMb, hostFolder, ...mounts } = job;
  const seconds = (parseDuration(timeout) ?? 0) / 1000;
  const isShell = typeof command === 'string';
  const words = isShell ? ['sh', '-c', command] : command;
  const variablesFor = (path: string): Record<string, string> => ({
    ...job.variables,
    ...(isShell && { AUTOREASON_DRAFT: path }),
  });
  const { env, unsafe, signal } = options;
  if (hostFolder === undefined) {
    return runSandboxed({
      ...mounts,
      command: words,
      files: { [file]: text },
      stdin,
      variables: variablesFor(file),
      limits: { seconds, memoryMb },
      env,
      unsafe,
      signal,
    });
  }
  return withTemporaryFolder('check', async (folder) => {
    // The name of a declared file cannot start with a dot, so the two never collide.
    const [path, stdinFile] = [join(folder, file), join(folder, '.stdin')];
    await Promise.all([writeFile(path, text), writeFile(stdinFile, stdin)]);
    const variables = { ...env, ...variablesFor(path) } as Record<string, string>;
    return supervise({ command: words, variables, cwd: hostFolder, stdinFile }, { ...DEFAULT_LIMITS, seconds }, signal);
  });
}
