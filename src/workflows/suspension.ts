import { condition, workflowInfo } from '@temporalio/workflow';
import type { Park } from '../core/job/calls.js';
import type { Status } from '../core/job/record.js';

const LONGEST_PROBE_WAIT_MS = 3_600_000;
const MOST_BILLED_PROBES = 3;
/** Probes add to history, so they end well short of the server's limits of 50 MB and 51,200 events. */
const PROBE_UNTIL = { bytes: 30_000_000, events: 30_000 };

/** What keeps a job from starting new work: a person's pause, or a park. */
export class Suspension {
  paused = false;
  parked: Park | null = null;
  /** Counts releases, so that a waiter can tell that one came, and of which kind. */
  releases = 0;
  lastRelease: 'resume' | 'probe' = 'resume';
  failedProbes = 0;

  get isActive(): boolean {
    return this.paused || this.parked !== null;
  }

  get status(): Status {
    return this.paused ? 'paused' : 'running';
  }

  release(by: 'resume' | 'probe'): void {
    if (by === 'resume') this.paused = false;
    this.parked = null;
    this.lastRelease = by;
    this.releases++;
    this.failedProbes = by === 'probe' ? this.failedProbes + 1 : 0;
  }

  /** Work succeeded, so a later park starts its probes afresh. */
  resetProbes(): void {
    this.failedProbes = 0;
  }

  /** Whether time may cure a park. To try again after unusable replies or a cut prompt would pay for the same again. */
  isWorthProbing({ cause, mayBeBilled }: Park): boolean {
    return cause !== 'replies' && cause !== 'context' && !(mayBeBilled && this.failedProbes >= MOST_BILLED_PROBES);
  }

  /** Waits for the next release. With `probeAfterMs`, it gives true if it was time to probe first. */
  async untilProbeIsDue(probeAfterMs: number | undefined): Promise<boolean> {
    const seen = this.releases;
    const released = (): boolean => this.releases !== seen;
    const { historySize, historyLength } = workflowInfo();
    if (probeAfterMs === undefined || historySize > PROBE_UNTIL.bytes || historyLength > PROBE_UNTIL.events) {
      await condition(released);
      return false;
    }
    const waitMs = Math.min(probeAfterMs * 2 ** this.failedProbes, Math.max(probeAfterMs, LONGEST_PROBE_WAIT_MS));
    return !(await condition(released, waitMs));
  }
}
