import { fieldError } from '../core/errors.js';
import { byteLength, estimateTokens, kilobytes, MAX_TEXT_BYTES } from '../core/limits.js';
import { modelsOf } from '../core/settings/models.js';
import type { RunSpec } from '../core/settings/settings.js';
import type { Strategy } from './strategy.js';

const BY_SECTION = 'Refine it with --by-section.';

/** Refuses a draft that is missing or too large for these settings. */
export function assertDraftUsable(spec: RunSpec, strategy: Strategy): void {
  const { draft, bySection, showOriginal, checks } = spec;
  if (draft === undefined && (bySection || showOriginal)) {
    const setting = bySection ? '--by-section needs' : '--preset edit and --show-original need';
    throw fieldError(
      ['draft'],
      `${setting} a document to start from. Give --draft FILE, or in a batch --draft-column NAME.`,
    );
  }
  const bytes = byteLength(draft ?? '');
  if (!bySection && bytes > MAX_TEXT_BYTES)
    throw fieldError(
      ['draft'],
      `The draft is ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_TEXT_BYTES)}. ${BY_SECTION}`,
    );
  if (!bySection) return;
  if ((strategy.output ?? 'text') !== 'text')
    throw fieldError(
      ['bySection'],
      `The result of ${strategy.name} is no document, so it has no sections. Leave --by-section out.`,
    );
  if (spec.approval)
    throw fieldError(['approval'], 'A run with --by-section cannot wait for --approval. Review it once it has ended.');
  if (spec.evaluate)
    throw fieldError(
      ['evaluate'],
      '--evaluate judges a whole text, and --by-section shows a model none. Leave one out.',
    );
  const whole = (['jsonSchema', 'wordList'] as const).find((check) => checks[check]);
  if (whole)
    throw fieldError(['checks', whole], `No section can be held to the check ${whole}. Leave it or --by-section out.`);
}

/** Refuses a draft that a model which has to return it cannot write in one reply. */
export function assertDraftReturnable(
  spec: RunSpec,
  strategy: Strategy,
  limitOf: (model: string) => number | undefined,
): void {
  const { draft = '', checks, section, maxPasses } = spec;
  if (maxPasses === 0 || (strategy.output ?? 'text') !== 'text') return;
  // A word takes about two tokens at the most, and a character one.
  const tokens = Math.min(estimateTokens(draft), 2 * (checks.maxWords ?? Infinity), checks.maxChars ?? Infinity);
  const writers = strategy.roles(spec).filter((role) => role === 'author' || role === 'synthesizer');
  const model = writers.flatMap((role) => modelsOf(spec, role)).find((one) => tokens > (limitOf(one) ?? Infinity));
  if (model === undefined) return;
  const [subject, remedy] = section
    ? [`Section ${section.number}`, 'Lower --section-size, or break up its longest block.']
    : ['The draft', `${BY_SECTION} For a much shorter result, set --max-words.`];
  throw fieldError(
    ['draft'],
    `${subject} is about ${tokens} tokens, and ${model} writes at most ${limitOf(model)} in one reply. ${remedy}`,
  );
}
