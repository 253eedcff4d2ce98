import {
  MOST_LOST,
  mostLost,
  NOT_REVIEWED,
  NOT_REVISED,
  notRevised,
  ORIGINAL_KEPT,
  originalKept,
  sizeOf,
} from '../../core/advice/outcome-warnings.js';
import { guardsDocument } from '../../core/checks/damage.js';
import type { CheckFailure } from '../../core/checks/schema.js';
import { type Warning, withWarning } from '../../core/job/warnings.js';
import type { RunState } from './state.js';

/** Notes how a revision of the user's draft fared in the checks. */
export function noteRevision({ spec, progress }: RunState, text: string, [failure]: CheckFailure[]): void {
  if (spec.draft === undefined || progress.next === 0 || text === spec.draft || progress.refusal === null) return;
  progress.refusal = failure ?? null;
}

/** The run's warnings, with those about its result made anew, since an extended run may have ended before. */
export function withOutcomeWarnings({ spec, header, progress, registry, row }: RunState): Warning[] {
  const { draft, checks } = spec;
  const { best, refusal } = progress;
  const others = (progress.warnings ?? [])
    .reduce(withWarning, header.warnings)
    .filter(({ code }) => ![ORIGINAL_KEPT, NOT_REVISED, MOST_LOST, NOT_REVIEWED.code].includes(code));
  if (!best || registry.outputOf(spec.strategy) !== 'text') return others;
  const first = draft === undefined ? progress.firstSize : sizeOf(draft);
  // Nobody watches a row. An edit may rightly change nothing, but any other task may not have been done.
  const isSuspect = row !== undefined && spec.maxPasses > 0 && !guardsDocument(checks);
  const unchanged = refusal ? originalKept(refusal) : isSuspect && notRevised();
  const warning = best.text === draft ? unchanged : first && mostLost(first, best.text, checks);
  return warning ? [...others, warning] : others;
}
