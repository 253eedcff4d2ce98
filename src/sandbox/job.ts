import { MEGABYTE } from '../files/bytes.js';
import type { Environment } from '../files/folders.js';

export interface Limits {
  /** Wall-clock time. Default 10. */
  seconds: number;
  /** The memory of all processes together. Default 1,024. */
  memoryMb: number;
  /** The number of processes. Threads count too, and Node alone starts about ten. Default 256. */
  processes: number;
  /** The size of all writable folders together, with the given files. They are held in memory. Default 256. */
  diskMb: number;
  /** The size of standard output and standard error together. Default 1 MB. */
  outputBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  seconds: 10,
  memoryMb: 1024,
  processes: 256,
  diskMb: 256,
  outputBytes: MEGABYTE,
};

export interface SandboxJob {
  /** A program and its arguments, with no shell. `./name` is a program in the scratch folder. */
  command: readonly string[];
  /** A folder whose copy fills the scratch folder. The folder itself is neither seen nor changed. */
  workdir?: string;
  /** Texts by relative path, written over the copy of `workdir`. Null removes a file from the copy. */
  files?: Readonly<Record<string, string | null>>;
  stdin?: string;
  /**
   * Where the scratch folder appears. Default `/scratch`. Give a project's own path, and its copy finds the
   * dependencies in `readOnly` where it expects them, with their links and editable installs intact.
   */
  scratchPath?: string;
  /** Files and folders to mount at their own paths. If this process is root, they must be readable by all. */
  readOnly?: readonly string[];
  /**
   * Those of `readOnly` in which tools keep caches, as in node_modules. The command can add entries to such a folder,
   * which vanish with it, and finds none of the caches that are there.
   */
  packages?: readonly string[];
  /** Programs that the command starts in turn, such as `python3` under `sh -c`. Those not installed are left out. */
  runtimes?: readonly string[];
  /** Variables for the command, which inherits none. */
  variables?: Readonly<Record<string, string>>;
  limits?: Partial<Limits>;
  /** Ends the command, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Run with no sandbox. Only the clean environment and the limits on time and output are then enforced. */
  unsafe?: boolean;
  /** Where programs are looked for. Default: this process's environment. */
  env?: Environment;
}

export type SandboxResult = { stdout: string; stderr: string } & (
  | { /** 128 + N after signal N, as in a shell. */ outcome: 'exited'; exitCode: number }
  | { outcome: 'capped'; cap: keyof Limits }
  | { /** The command never started, so nothing is known of it. `stderr` says why. */ outcome: 'broken' }
);
