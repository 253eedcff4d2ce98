import { SILENT_PASS, type Verification } from '../../core/checks/verification.js';
import { SetupError } from '../../core/errors.js';
import { excerpt } from '../../core/text/quoting.js';
import type { Limits, SandboxResult } from '../../sandbox/job.js';

const COMMAND_NOT_FOUND = 127;

const LIMIT_NAMES: Record<keyof Limits, string> = {
  seconds: 'time',
  memoryMb: 'memory',
  processes: 'processes',
  diskMb: 'disk space',
  outputBytes: 'output',
};

const NOT_STARTED = {
  check: { problem: 'could not be run', remedy: 'Fix it, or install what it needs.' },
  test: {
    problem: 'cannot be run in the sandbox',
    remedy: 'Install what it needs, or start again with another command.',
  },
};

/** Standard output, and then standard error. */
export function outputOf({ stdout, stderr }: SandboxResult): string {
  return [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join('\n');
}

/** Exit status 0 is a pass. The evidence is the output and, unless it passed, how the command ended. */
export function verdictOf(result: SandboxResult): Verification {
  const output = outputOf(result);
  const withOutput = (ending: string): string => (output ? `${output}\n${ending}` : ending);
  if (result.outcome === 'broken') return { status: 'INCONCLUSIVE', evidence: withOutput('The check did not start.') };
  if (result.outcome === 'capped') {
    return { status: 'INCONCLUSIVE', evidence: withOutput(`Stopped at the limit on ${LIMIT_NAMES[result.cap]}.`) };
  }
  if (result.exitCode === 0) return { status: 'SUCCESS', evidence: output || SILENT_PASS };
  return { status: 'FAILED', evidence: withOutput(`Exit status ${result.exitCode}.`) };
}

/** Throws SetupError if a command did not start or the shell did not find it, since no model can fix that. */
export function assertStarted(kind: keyof typeof NOT_STARTED, command: string, result: SandboxResult): void {
  const isMissing = result.outcome === 'exited' && result.exitCode === COMMAND_NOT_FOUND;
  if (result.outcome !== 'broken' && !isMissing) return;
  const { problem, remedy } = NOT_STARTED[kind];
  const cause = excerpt(result.stderr || result.stdout, 300);
  throw new SetupError(`The ${kind} command "${command}" ${problem} (${cause}). ${remedy}`);
}
