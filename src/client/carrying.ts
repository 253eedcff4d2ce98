import { SetupError } from '../core/errors.js';
import type { RunInput } from '../core/job/contract.js';
import { newEvent, type RunEvent, type RunHeader } from '../core/job/record.js';
import { describeChange, describeExtension } from '../core/job/steering.js';
import type { Continuation } from './job.js';
import type { Session } from './session.js';

export function eventsOf({ resumption, extension, guidance }: Continuation, pass: number): RunEvent[] {
  const cause = extension
    ? newEvent('extend', pass, describeExtension(extension))
    : newEvent('resume', pass, describeChange(resumption?.models ?? {}));
  return guidance === undefined ? [cause] : [cause, newEvent('guide', pass, guidance)];
}

/** The saved state of a finished run, as the input of its next execution. */
export function carriedFrom(
  { store }: Session,
  header: RunHeader,
  continuation: Continuation,
  previousRunId?: string,
): NonNullable<RunInput['carried']> {
  const { saved, text = null, output } = header.sequence > 0 ? store.checkpoint(header) : {};
  if (!saved) {
    throw new SetupError(
      `${header.id} cannot go on, because Temporal has lost or terminated its workflow. Start a new run from its best draft: "autoreason show ${header.id} --out draft.md", then --draft draft.md.`,
    );
  }
  const guidance = [...saved.guidance, ...(continuation.guidance === undefined ? [] : [continuation.guidance])];
  return {
    header: { ...header, status: 'running', stopReason: null, error: undefined },
    progress: { ...saved, guidance, output, best: text === null ? null : { text, failures: header.failedChecks } },
    events: eventsOf(continuation, saved.next),
    previousRunId,
  };
}
