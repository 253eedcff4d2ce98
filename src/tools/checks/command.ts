import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from '../../config/commands.js';
import { capEvidence } from '../../core/checks/verification.js';
import { SetupError } from '../../core/errors.js';
import { parseDuration } from '../../core/text/duration.js';
import type { Environment } from '../../files/folders.js';
import { DEFAULT_LIMITS, type SandboxResult } from '../../sandbox/job.js';
import { runSandboxed } from '../../sandbox/run.js';
import { supervise } from '../../sandbox/supervise.js';

export interface CommandOptions {
  /** It must hold no keys. */
  env: Environment;
  unsafe?: boolean;
  signal: AbortSignal;
}

const COMMAND_NOT_FOUND = 127;

/** Runs a declared command on a draft, which is never part of the command line. Gives why it fails, or null. */
export async function commandFault(command: Command, text: string, options: CommandOptions): Promise<string | null> {
  const seconds = (parseDuration(command.timeout ?? 60) ?? 0) / 1000;
  const result = await (command.sandbox ? inSandbox : inFolder)(command, text, seconds, options);
  const output = capEvidence(`${result.stdout}\n${result.stderr}`.trim());
  if (
    result.outcome === 'broken' ||
    (result.outcome === 'exited' && result.exitCode === COMMAND_NOT_FOUND && !command.sandbox)
  ) {
    throw new SetupError(
      `The check command "${command.run}" could not be run: ${output.slice(0, 300)}. Mend it, or install what it needs.`,
    );
  }
  if (result.outcome === 'capped') return `It was stopped at its limit on ${result.cap}. ${output}`.trim();
  return result.exitCode === 0 ? null : output || `It exited with status ${result.exitCode}.`;
}

function inSandbox(
  { run, file = 'draft.txt' }: Command,
  text: string,
  seconds: number,
  options: CommandOptions,
): Promise<SandboxResult> {
  return runSandboxed({
    ...options,
    command: ['sh', '-c', run],
    runtimes: ['python3', 'node'],
    files: { [file]: text },
    stdin: text,
    variables: { AUTOREASON_DRAFT: file },
    limits: { seconds },
  });
}

async function inFolder(
  command: Command,
  text: string,
  seconds: number,
  { env, signal }: CommandOptions,
): Promise<SandboxResult> {
  const scratch = await mkdtemp(join(tmpdir(), 'autoreason-check-'));
  try {
    const path = join(scratch, command.file ?? 'draft.txt');
    await writeFile(path, text);
    const variables = { ...env, AUTOREASON_DRAFT: path } as Record<string, string>;
    const launch = {
      command: ['sh', '-c', `exec <"$AUTOREASON_DRAFT"\n${command.run}`],
      variables,
      cwd: command.folder,
    };
    return await supervise(launch, { ...DEFAULT_LIMITS, seconds }, signal);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
