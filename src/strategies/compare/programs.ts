import type { CheckFailure } from '../../core/checks/schema.js';
import { languageOf } from '../../core/replies/fences.js';
import { readReply } from '../../core/replies/forms.js';
import { excerpt } from '../../core/text/quoting.js';
import { code } from '../code/code.js';
import type { Context } from '../strategy.js';

/** The first draft of a task with tests: the program that `code` would try first, as yet untested. */
export async function firstProgram(context: Context): Promise<string | undefined> {
  const { best } = await code.start({ ...context, test: async () => [], check: async () => [], warn: () => {} });
  return best?.text;
}

/** Runs every test, the hidden ones too. A strategy for prose may have put its program in a fenced block. */
export async function failedTests(context: Context, result: string, name: string): Promise<CheckFailure[]> {
  const { tests, language: named = 'python' } = context.spec;
  if (!tests) return [];
  const language = languageOf({ info: named });
  const fenced = readReply(result, { name: 'program', language });
  const text = 'value' in fenced ? fenced.value : result;
  const cases = [...(tests.visible ?? []), ...(tests.hidden ?? [])];
  const faults = await context.test({ text, language, cases, command: tests.command }, `the result of ${name}`);
  const failed = faults.filter((fault) => fault !== null);
  if (failed[0] === undefined) return [];
  return [{ check: 'tests', message: `${failed.length} of ${faults.length} tests fail. ${excerpt(failed[0], 200)}` }];
}
