import { withWholeRow } from '../../core/budget/row-use.js';
import { addUsage, larger, NO_USAGE, type Usage, usageSince } from '../../core/budget/usage.js';
import { type BatchHeader, counted, type RowEnd } from '../../core/job/batch.js';
import type { RowOutcome } from '../../core/job/contract.js';
import { withWarning } from '../../core/job/warnings.js';

/** These are about the provider or the settings, so they are worth saying once for the batch. */
const SHARED_WARNINGS =
  /^(simulated|usage-unknown|unsupported-|reserve-passed|cache-write-unpriced|fallback|finish-by|served-standard|no-batch|panel-bias|arm-unused)/;

type Ending = Pick<RowOutcome, 'succeeded' | 'cutShort'>;

/**
 * Takes an ended row into its batch's counts, usage, warnings and knowledge of what a row takes. `before` is what it had
 * used when it started.
 */
export function countRow(header: BatchHeader, outcome: RowOutcome | undefined, before: Usage = NO_USAGE): void {
  header.rows = counted(header.rows, endOf(outcome));
  if (outcome) header.usage = addUsage(header.usage, usageSince(before, outcome.usage));
  header.usageBefore &&= usageSince(before, header.usageBefore);
  if (header.rowUse && outcome) {
    const isWhole = outcome.succeeded && !outcome.cutShort;
    if (isWhole) header.rowUse = withWholeRow(header.rowUse, outcome.charged, outcome.largestReserve);
    if (outcome.overrun) header.rowUse = { ...header.rowUse, overrun: larger(header.rowUse.overrun, outcome.overrun) };
  }
  for (const warning of outcome?.warnings ?? []) {
    if (SHARED_WARNINGS.test(warning.code)) header.warnings = withWarning(header.warnings, warning);
  }
}

/** For a row that had ended, and goes on. */
export function uncountRow(header: BatchHeader, ending: Ending, usage: Usage): void {
  header.rows = counted(header.rows, endOf(ending), -1);
  header.usageBefore = addUsage(header.usageBefore ?? NO_USAGE, usage);
}

/** A row that was terminated has no outcome. */
function endOf(outcome: Ending | undefined): RowEnd {
  if (outcome?.cutShort) return 'cutShort';
  return outcome?.succeeded ? 'succeeded' : 'failed';
}
