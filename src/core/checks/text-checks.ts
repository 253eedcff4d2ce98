import { countWords } from '../text/words.js';
import { newFigures } from './figures.js';
import { forbiddenText, missingText } from './matchers.js';
import { firstMatch, type PatternRunner } from './patterns.js';
import { lostItems } from './preserve.js';
import type { CheckFailure, Checks } from './schema.js';
import { missingSections } from './sections.js';

/** A model fixes a short list of failures better than a long one. The rest are reported in the next round. */
const MAX_FAILURES_OF_A_KIND = 40;
const ORDERED_COUNT =
  /\b(?:write(?: an?)?|in|into|as|exactly|under|at (?:most|least)|(?:no|not) more than) (?:\d{1,6}(?:[-–]| to | or ))?\d{1,6}[ -](?:short )?(?:word|sentence|paragraph|section|bullet)s?\b/gi;

/**
 * Every check that needs only the text. `input` is what must be preserved: the user's draft, or else the task.
 * `facts` is all that the user supplied.
 */
export function checkText(
  text: string,
  checks: Checks,
  given: { input: string; facts: string },
  run: PatternRunner = firstMatch,
): CheckFailure[] {
  return [
    wrongLength(text, checks),
    missingSections(text, checks.sections ?? []),
    missingText(text, checks.required ?? [], run),
    forbiddenText(text, checks.forbidden ?? [], run),
    ...(checks.preserve ?? []).map((kind) =>
      lostItems(text, kind === 'numbers' ? withoutInstructions(given.input, checks) : given.input, kind),
    ),
    checks.noNewFigures ? newFigures(text, `${given.input}\n${given.facts}`) : [],
  ].flatMap((failures) => failures.slice(0, MAX_FAILURES_OF_A_KIND));
}

/** The counts of "under 120 words" and "in 2 paragraphs" are instructions, not numbers to repeat. */
function withoutInstructions(input: string, { minWords, maxWords }: Checks): string {
  return input
    .replace(ORDERED_COUNT, '')
    .replace(/\b(?:\d{1,6}(?:[-–]| to | and ))?(\d[\d,]{0,6})[ -]words?\b/gi, (phrase, to: string) =>
      [minWords, maxWords].includes(Number(to.replaceAll(',', ''))) ? '' : phrase,
    );
}

function wrongLength(text: string, { minWords = 0, maxWords = Infinity }: Checks): CheckFailure[] {
  const words = countWords(text);
  if (words > maxWords) {
    const message = `The text has ${words} words and the limit is ${maxWords}. Cut at least ${words - maxWords}.`;
    return [{ check: 'maxWords', message }];
  }
  if (words < minWords) {
    const message = `The text has ${words} words and needs ${minWords}. Add at least ${minWords - words}.`;
    return [{ check: 'minWords', message }];
  }
  return [];
}
