import type { CheckFailure } from '../../core/checks/schema.js';
import { readReply } from '../../core/replies/forms.js';
import { assertTestsRunnable } from '../../core/settings/runnable-tests.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { excerpt } from '../../core/text/quoting.js';
import { code, languageIn } from '../code/code.js';
import type { Context } from '../strategy.js';
import { defineTool, testProgram } from '../tools.js';

/** A strategy for prose may have put its program in a fenced block. */
export function programIn(result: string, language: string): string {
  const fenced = readReply(result, { name: 'program', language });
  return 'value' in fenced ? fenced.value : result;
}

export const extractProgram = defineTool('extractProgram', programIn);

/** Hidden tests alone can score a comparison, though the code strategy needs visible ones to work from. */
export function assertScorable(spec: RunSpec): void {
  if (spec.tests?.hidden?.length) assertTestsRunnable(spec.tests, languageIn(spec));
  else if (spec.tests) code.assertRunnable?.(spec);
}

/** Runs every test, the hidden ones too. */
export async function failedTests(context: Context, result: string, name: string): Promise<CheckFailure[]> {
  const { tests } = context.spec;
  if (!tests) return [];
  const language = languageIn(context.spec);
  const text = await context.useTool(extractProgram, [result, language], `program of ${name}`);
  const cases = [tests.visible ?? [], tests.hidden ?? []].flat();
  const faults = await context.useTool(
    testProgram,
    [{ text, language, cases, tolerance: tests.tolerance, command: tests.command }],
    `tests of the result of ${name}`,
  );
  const failed = faults.filter((fault) => fault !== null);
  if (failed[0] === undefined) return [];
  return [{ check: 'tests', message: `${failed.length} of ${faults.length} tests fail. ${excerpt(failed[0], 200)}` }];
}
