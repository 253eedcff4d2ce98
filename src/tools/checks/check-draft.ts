import { runInNewContext } from 'node:vm';
import type { Command } from '../../config/commands.js';
import type { CheckFailure } from '../../core/checks/schema.js';
import { checkText } from '../../core/checks/text-checks.js';
import { messageOf, SetupError } from '../../core/errors.js';
import type { CheckRequest } from '../../core/job/activities.js';
import { type CommandOptions, commandFault } from './command.js';

/** A check of your own. It gives what is wrong, in words for the model, or nothing if the text passes. */
export type CheckFunction = (
  text: string,
  given: CheckRequest['given'],
) => string | string[] | null | undefined | Promise<string | string[] | null | undefined>;

export interface Checkers extends CommandOptions {
  commands: Record<string, Command>;
  functions: Record<string, CheckFunction>;
  redact(text: string): string;
}

/** A user's pattern can backtrack for ever, and would block the worker's heartbeats. */
const PATTERN_TIMEOUT_MS = 5000;
/** A text can break a check thousands of times, and every failure goes into a prompt. */
const MAX_FAILURES = 40;

export async function checkDraft({ text, checks, given }: CheckRequest, checkers: Checkers): Promise<CheckFailure[]> {
  const failures = bounded(() => checkText(text, checks, given));
  const { jsonSchema } = checks;
  if (jsonSchema) {
    const { checkJsonSchema } = await import('../../core/checks/json-schema.js');
    failures.push(...bounded(() => checkJsonSchema(text, jsonSchema)));
  }
  for (const name of checks.commands ?? []) {
    const fault = await commandFault(declared(checkers.commands, 'command', name), text, checkers);
    if (fault) failures.push({ check: 'commands', message: `The check "${name}" failed: ${checkers.redact(fault)}` });
  }
  for (const name of checks.functions ?? []) {
    const check = declared(checkers.functions, 'function', name);
    const faults = await Promise.resolve()
      .then(() => check(text, given))
      .catch((error) => {
        throw new SetupError(`The check function "${name}" threw: ${checkers.redact(messageOf(error))}. Mend it.`);
      });
    failures.push(
      ...[faults || []].flat().map((message) => ({ check: 'functions', message: checkers.redact(String(message)) })),
    );
  }
  return failures.slice(0, MAX_FAILURES);
}

export function declared<T>(known: Record<string, T>, kind: 'command' | 'function', name: string): T {
  if (Object.hasOwn(known, name)) return known[name] as T;
  const where = kind === 'command' ? 'under "commands" in its config' : 'in its "checks" option';
  throw new SetupError(`The worker has no check ${kind} named "${name}". Declare it ${where}.`);
}

function bounded(check: () => CheckFailure[]): CheckFailure[] {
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
