import { runInNewContext } from 'node:vm';
import type { Command } from '../../config/commands.js';
import type { CheckFailure } from '../../core/checks/schema.js';
import { checkText } from '../../core/checks/text-checks.js';
import { capEvidence } from '../../core/checks/verification.js';
import { messageOf, SetupError } from '../../core/errors.js';
import type { CheckRequest } from '../../core/job/activities.js';
import type { Environment } from '../../files/folders.js';
import { declared } from '../commands/declared.js';
import { assertStarted, outputOf, verdictOf } from '../commands/result.js';
import { type CommandOptions, runCommand } from '../commands/run.js';

/** A check of your own. It gives what is wrong, in words for the model, or nothing if the text passes. */
export type CheckFunction = (
  text: string,
  given: CheckRequest['given'],
) => string | string[] | null | undefined | Promise<string | string[] | null | undefined>;

export interface Checkers extends CommandOptions {
  env: Environment;
  commands: Record<string, Command>;
  functions: Record<string, CheckFunction>;
  redact(text: string): string;
}

/** A user's pattern can backtrack for ever, and would block the worker's heartbeats. */
const PATTERN_TIMEOUT_MS = 5000;
/** A text can break a check thousands of times, and every failure goes into a prompt. */
const MAX_FAILURES = 40;

export async function checkDraft({ text, checks, given }: CheckRequest, checkers: Checkers): Promise<CheckFailure[]> {
  const failures = withPatternTimeout(() => checkText(text, checks, given));
  const { jsonSchema } = checks;
  if (jsonSchema) {
    const { checkJsonSchema } = await import('../../core/checks/json-schema.js');
    failures.push(...withPatternTimeout(() => checkJsonSchema(text, jsonSchema)));
  }
  for (const name of checks.commands ?? []) {
    const fault = await commandFault(declared(checkers.commands, 'command', name), text, checkers);
    if (fault) failures.push({ check: 'commands', message: `The check "${name}" failed: ${checkers.redact(fault)}` });
  }
  for (const name of checks.functions ?? []) {
    const check = declared(checkers.functions, 'check function', name);
    const faults = await Promise.resolve()
      .then(() => check(text, given))
      .catch((error) => {
        throw new SetupError(`The check function "${name}" threw: ${checkers.redact(messageOf(error))}. Fix it.`);
      });
    failures.push(
      ...[faults || []].flat().map((message) => ({ check: 'functions', message: checkers.redact(String(message)) })),
    );
  }
  return failures.slice(0, MAX_FAILURES);
}

/** What a check command finds wrong with a draft, or null if it passes. */
async function commandFault(command: Command, text: string, options: CommandOptions): Promise<string | null> {
  const { run, file = 'draft.txt', timeout = 60, sandbox, folder } = command;
  const place = sandbox ? { runtimes: ['python3', 'node'] } : { hostFolder: folder };
  const result = await runCommand({ command: run, text, file, timeout, ...place }, options);
  // A sandboxed check may execute the draft, and then "command not found" is the draft's fault.
  if (!sandbox || result.outcome === 'broken') assertStarted('check', run, result);
  const { status, evidence } = verdictOf(result);
  if (status === 'SUCCESS') return null;
  // The output of a failed check is its message, so the exit status is shown only if there is none.
  return capEvidence((status === 'FAILED' && outputOf(result).trim()) || evidence);
}

function withPatternTimeout(check: () => CheckFailure[]): CheckFailure[] {
  try {
    return runInNewContext('check()', { check }, { timeout: PATTERN_TIMEOUT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return [
      {
        check: 'pattern',
        message: `A pattern took over ${PATTERN_TIMEOUT_MS / 1000} s on this text, so it is not known to pass.`,
      },
    ];
  }
}
