// What the threads and processes of `bounded-checks.ts` run.
import { createContext, Script } from 'node:vm';
import { firstMatch, type PatternRunner } from '../../core/checks/patterns.js';
import type { CheckFailure } from '../../core/checks/schema.js';
import { checkText } from '../../core/checks/text-checks.js';
import type { CheckRequest } from '../../core/job/activities.js';

/** Ordinary checks end within a few milliseconds. */
const QUICK_MS = 50;
const LIMIT_MS = 2000;

// A script's time-out is the only way to interrupt a regular expression and keep the thread.
const script = new Script('work()');
const context = createContext();

/** The pattern that is being matched. It stays set if the time-out interrupts it. */
let running: { check: string; pattern: RegExp } | undefined;

const watched: PatternRunner = (check, pattern, text) => {
  running = { check, pattern };
  const found = firstMatch(check, pattern, text);
  running = undefined;
  return found;
};

/** Null if the checks need longer, which on a busy machine may be no fault of theirs. */
export async function checkQuickly(request: CheckRequest): Promise<CheckFailure[] | null> {
  return within(QUICK_MS, await prepared(request));
}

/** Limits processor time, so that a busy machine fails no text. It needs a process to itself, to measure that time. */
export async function checkWithinLimit(request: CheckRequest): Promise<CheckFailure[]> {
  const work = await prepared(request);
  for (let timeout = 1.1 * LIMIT_MS; ; ) {
    const before = process.cpuUsage();
    const failures = within(timeout, work);
    if (failures) return failures;
    const { user, system } = process.cpuUsage(before);
    const usedMs = (user + system) / 1000;
    if (usedMs >= LIMIT_MS) return [tooSlow()];
    timeout *= Math.min(10, (1.2 * LIMIT_MS) / usedMs);
  }
}

/** Loads and compiles a schema first, so that the time limit covers only the work on the text. */
async function prepared({ text, checks, given }: CheckRequest): Promise<() => CheckFailure[]> {
  const checkSchema =
    checks.jsonSchema && (await import('../../core/checks/json-schema.js')).schemaCheck(checks.jsonSchema, watched);
  return () => [...checkText(text, checks, given, watched), ...(checkSchema?.(text) ?? [])];
}

function within(ms: number, work: () => CheckFailure[]): CheckFailure[] | null {
  running = undefined;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(ms) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return null;
    throw error;
  }
}

function tooSlow(): CheckFailure {
  const fault = `took over ${LIMIT_MS / 1000} s on this text, so the text is not known to pass`;
  if (!running) return { check: 'timeLimit', message: `The checks ${fault}. Use fewer checks, or a simpler schema.` };
  return {
    check: running.check,
    message: `The pattern /${running.pattern.source}/ ${fault}. Simplify the pattern: a repeat inside a repeat, such as (\\w+)+, is the usual cause.`,
  };
}
