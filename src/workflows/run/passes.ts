import { fingerprint, lengthTrend, oscillation } from '../../core/advice/diagnostics.js';
import { sizeOf } from '../../core/advice/outcome-warnings.js';
import type { PassRecord } from '../../core/job/record.js';
import { countWords } from '../../core/text/words.js';
import type { Step } from '../../strategies/strategy.js';
import type { Journal } from './journal.js';
import type { RunState } from './state.js';

/** Takes a finished step into the run's progress, and gives its record. */
export function recordStep({ spec, header, progress }: RunState, journal: Journal, step: Step<unknown>): PassRecord {
  const pass = progress.next++;
  const text = step.best?.text ?? '';
  const words = countWords(text);
  progress.state = step.state;
  progress.best = step.best;
  progress.output = step.output;
  // An extended run has given the last step's warnings already.
  header.warnings = header.warnings.filter(({ code }) => !progress.warnings?.some((old) => old.code === code));
  progress.warnings = step.warnings;
  if (pass === 0 && spec.evaluate) progress.firstDraft = step.best?.text;
  if (pass === 0 && step.best) progress.firstSize = sizeOf(text);
  if (pass > 0 || step.summary) header.passes = [...header.passes, { pass, ...step.summary }];

  // These speak of prose. A program or a patch, which comes with an output, may well grow or go back.
  if (step.best && step.output === undefined) {
    progress.trail.push({ words, fingerprint: fingerprint(text) });
    journal.warn(oscillation(progress.trail.map((entry) => entry.fingerprint)));
    journal.warn(lengthTrend(progress.trail.map((entry) => entry.words)));
  }
  return { pass, ...step.summary, ...step.detail, words };
}
