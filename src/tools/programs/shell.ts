import { statSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { SetupError } from '../../core/errors.js';
import { excerpt } from '../../core/text/quoting.js';
import type { SandboxJob, SandboxResult } from '../../sandbox/job.js';
import { isInside } from '../../sandbox/runtime.js';
import { isPrivate } from '../project/snapshot.js';

export type SandboxOptions = Pick<SandboxJob, 'env' | 'unsafe' | 'signal'>;

const COMMAND_NOT_FOUND = 127;

/** The words of a shell command, roughly: enough to find the programs and files that it names. */
export function wordsOf(command: string): string[] {
  const quoted = [...command.matchAll(/"([^"]+)"|'([^']+)'/g)].map(([, double, single]) => double ?? single ?? '');
  return [...new Set([...quoted, ...command.split(/[\s;&|()<>="']+|::/).filter(Boolean)])];
}

/**
 * What a user's command needs to see of the machine: its programs, and the files outside `copied` that it names in full.
 * A .env file is never one, since a model's code could print it.
 */
export function needsOf(command: string, copied?: string): { runtimes: string[]; readOnly: string[] } {
  const isOutside = (word: string): boolean => isAbsolute(word) && !(copied && isInside(word, copied));
  const programs = [...command.matchAll(/(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*["']?([^\s;&|()"']+)/g)].map(
    ([, program = '']) => program,
  );
  return {
    runtimes: [...programs.filter((word) => isOutside(word) || !word.includes('/')), 'python3', 'node'],
    readOnly: wordsOf(command).filter((word) => isOutside(word) && isFile(word) && !isPrivate(basename(word))),
  };
}

/** A test command that cannot start says nothing about the code, and no model can mend it. */
export function assertStarted(command: string, result: SandboxResult): void {
  const isMissing = result.outcome === 'exited' && result.exitCode === COMMAND_NOT_FOUND;
  if (result.outcome !== 'broken' && !isMissing) return;
  throw new SetupError(
    `The test command "${command}" cannot be run in the sandbox (${excerpt(result.stderr, 200)}). Install what it needs, or start again with another command.`,
  );
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
