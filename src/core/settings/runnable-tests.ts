// Refuses tests that could not run, or that every program would pass, before a call is paid for.
import type { z } from 'zod';
import { fieldError } from '../errors.js';
import { CASE_RUNNERS, type testsSchema } from './tests.js';

/** A function at the top level, in Python or JavaScript, that is named as tests are. */
const TEST_FUNCTION =
  /^(?:async +)?(?:def|function) +(check|test\w*) *\(|^(?:const|let|var) +(check|test\w*) *= *(?:async\b|function\b|\([^()\n]*\) *=>|\w+ *=>)/gm;
/** A class with no base and a method that is named as tests are, which only pytest would find. */
const TEST_CLASS =
  /^class +(Test\w*|\w*Tests?) *(?:\((?:object)?\))? *[:{].*\n(?:(?:[ \t].*)?\r?\n)*?[ \t]+(?:async +)?(?:def +)?test\w* *\(/gm;
/** A runner that returns its failures, in a statement that drops them. */
const DROPPED_VERDICT = /^[ \t]*(pytest\.main|doctest\.test(?:mod|file))\(.*\)[ \t]*$/m;
const COMMENT_LINE = /^[ \t]*(?:#|\/\/).*/gm;

/** Throws InputError, with the remedy, for cases or test code that cannot judge a program in this language. */
export function assertTestsRunnable(tests: z.infer<typeof testsSchema>, language: string): void {
  for (const name of ['visible', 'hidden'] as const) {
    const suite = tests[name] ?? [];
    if (suite.length > 0 && !CASE_RUNNERS.has(language)) {
      throw fieldError(
        ['language'],
        `Cases and test code can be run in python or javascript only. Test ${language} with --test COMMAND.`,
      );
    }
    const fault = typeof suite === 'string' && faultOf(suite.replace(COMMENT_LINE, '').trim());
    if (fault) throw fieldError(['tests', name], `tests.${name} ${fault}`);
  }
}

function faultOf(code: string): string | undefined {
  if (code === '') return 'holds only comments, so any program would pass. Add an assertion.';
  if (/^[\w./\\-]+$/.test(code))
    return `is "${code}", which is no test. Give the code itself, or run a file with --test COMMAND.`;
  if (/^\[\s*(?:\]$|\{\s*["']?std(?:in|out)\b)/.test(code)) {
    return 'is a list written as a text, which would be run as code. Give it as a list; in a table, use a column named "tests".';
  }
  const slot = /^\{\{[\w ?-]+\}\}$|(?<=^\w+\()\{\{[\w ?-]+\}\}/m.exec(code)?.[0];
  if (slot) return `holds ${slot}, which no column filled. Name a column of the batch's table, or give the code.`;
  const uncalled = unusedIn(code, TEST_FUNCTION);
  if (uncalled) {
    const call = uncalled === 'check' ? 'check(NAME), with the name of the function under test' : `${uncalled}()`;
    return `defines ${uncalled} but never calls it, so it would test nothing. End the code with ${call}.`;
  }
  if (/^class .*\bTestCase\b/m.test(code) && !/\b(?:main|run)\(/.test(code)) {
    return 'defines a TestCase but never runs it, so it would test nothing. End the code with unittest.main().';
  }
  const unused = unusedIn(code, TEST_CLASS);
  if (unused) {
    return `defines the class ${unused} but never runs it, so it would test nothing. Call its methods, or run pytest with --test COMMAND.`;
  }
  const runner = DROPPED_VERDICT.exec(code)?.[1];
  if (runner) return `ignores the result of ${runner}(), so any program would pass. Run it with --test COMMAND.`;
  return undefined;
}

/** The first name that `definition` finds and that the code does not use. */
function unusedIn(code: string, definition: RegExp): string | undefined {
  // Code that looks its own functions up may call them without naming them.
  if (/\b(?:globals|locals|vars)\(\)/.test(code)) return undefined;
  const uses = new Map<string, number>();
  for (const [word] of code.matchAll(/\b\w+(?=\s*(?:[(),\];=:{]|\.\w|$))/gm)) uses.set(word, (uses.get(word) ?? 0) + 1);
  return [...code.matchAll(definition)].map((found) => found[1] ?? found[2] ?? '').find((name) => uses.get(name) === 1);
}
