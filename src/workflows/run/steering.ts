import type { StopReason } from '../../core/job/record.js';
import { describeChange, describeExtension, extendedSpec, lowersCaps, resumedSpec } from '../../core/job/steering.js';
import type { Inbox } from '../inbox.js';
import { onSteering } from '../signals.js';
import type { Journal } from './journal.js';
import type { Parking } from './parking.js';
import type { RunState } from './state.js';

/** Each signal takes effect at once, and goes into the record. */
export function acceptSteering(
  inbox: Inbox,
  run: RunState,
  journal: Journal,
  parking: Parking,
  halt: (reason: StopReason) => void,
): void {
  const isOver = (): boolean => run.header.stopReason !== null || run.header.status === 'failed';
  const isAwaiting = (): boolean => run.header.status === 'awaiting-review';
  const count = (batchCount?: number): void => {
    run.header.steerings = run.row ? (batchCount ?? run.header.steerings) : (run.header.steerings ?? 0) + 1;
  };
  const record = (...event: Parameters<Journal['event']>): void => {
    journal.event(...event);
    void journal.checkpoint();
  };
  onSteering(inbox, isOver, {
    pause(_, batchCount) {
      if (isAwaiting()) return;
      run.suspension.paused = true;
      if (run.header.status === 'running') run.header.status = 'paused';
      count(batchCount);
      record('pause');
    },
    resume(resumption = {}) {
      run.spec = resumedSpec(run.spec, resumption);
      if (!isAwaiting()) parking.release('resume', describeChange(resumption.models ?? {}));
    },
    stop(reason = 'stopped') {
      run.wasStopped = true;
      journal.event('stop', reason === 'budget' ? "the batch's budget is spent" : undefined);
      if (isAwaiting()) {
        run.halt = 'stopped';
        run.header.status = 'running';
      }
      halt(reason);
    },
    guide(text, batchCount) {
      run.progress.guidance.push(text);
      count(batchCount);
      record('guide', text);
    },
    extend(extension) {
      if (lowersCaps(run.spec, extension.budget ?? {})) count();
      run.spec = extendedSpec(run.spec, extension, isAwaiting() ? run.progress.next - 1 : run.spec.maxPasses);
      if (isAwaiting()) run.header.status = 'running';
      record('extend', describeExtension(extension));
    },
  });
}
