import { ActivityFailure, ApplicationFailure, condition, defineSignal } from '@temporalio/workflow';
import { OBSTACLE, type Obstacle, type Park } from '../../core/job/calls.js';
import { namedModels } from '../../core/settings/models.js';
import { local } from '../activities.js';
import { Outbox } from '../outbox.js';
import { rowParked, rowResumed } from '../signals.js';
import { RunFailure } from './endings.js';
import type { Journal } from './journal.js';
import { signalParent } from './parent-link.js';
import type { RunState } from './state.js';

export function obstacleIn(error: unknown): Obstacle | null {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return cause instanceof ApplicationFailure && cause.type === OBSTACLE ? (cause.details?.[0] as Obstacle) : null;
}

/** Parks a run, with all its work, until a person has fixed the cause. */
export class Parking {
  /** The count of releases when the worker was last asked to describe itself, and when it last answered. */
  private askedAt: number | null = null;
  private answeredAt: number | null = null;
  private describing: Promise<void> = Promise.resolve();
  private readonly reports = new Outbox();

  constructor(
    private readonly run: RunState,
    private readonly journal: Journal,
  ) {}

  get isReady(): boolean {
    return !this.run.suspension.isActive && this.answeredAt === this.run.suspension.releases;
  }

  /** Waits until work may start. After each release it describes the worker again, since the fix may be another worker. */
  async untilReady(): Promise<void> {
    const { suspension } = this.run;
    while (suspension.isActive) await condition(() => !suspension.isActive);
    if (this.askedAt !== suspension.releases) this.describeWorker();
    await this.describing;
  }

  describeWorker(): void {
    const { releases } = this.run.suspension;
    this.askedAt = releases;
    this.answeredAt = null;
    this.describing = local.describeWorker(namedModels(this.run.spec)).then((facts) => {
      this.run.worker = facts;
      if (releases === this.askedAt) this.answeredAt = releases;
    });
    // `untilReady` rethrows the error.
    this.describing.catch(() => {});
  }

  /**
   * Parks until the next release. `releasesBefore` is the count of releases when the failed work began: if one has come
   * since, the cause may be fixed already, and this returns at once.
   */
  async park(park: Park, releasesBefore: number): Promise<void> {
    const { suspension, header, ledger, row, legacy, parkSignal } = this.run;
    const released = (): boolean => suspension.releases !== releasesBefore;
    // One row's odd text must not hold up a whole batch, which parks only if such failures keep coming.
    if (row && (park.cause === 'replies' || park.cause === 'context')) throw new RunFailure(park.message, park);
    if (released() || suspension.parked) return condition(released);

    suspension.parked = park;
    // A command exits when it sees the park, which would lose any call still in flight.
    await condition(() => ledger.callsInFlight === 0 || released());
    if (released()) return;
    header.status = 'parked';
    header.parked = park;
    this.journal.event('park', park.message);
    await this.journal.checkpoint();
    const report = (): Promise<void> => signalParent(rowParked, header.id, park);
    if (row) await (legacy ? report() : this.reports.send(report));
    // A parent that has ended needs no telling.
    if (parkSignal) await signalParent(defineSignal<[Park]>(parkSignal), park).catch(() => {});
    const probes = !row && (legacy || suspension.isWorthProbing(park));
    if (!released() && (await suspension.untilProbeIsDue(probes ? this.run.worker.probeAfterMs : undefined))) {
      this.release('probe');
    }
    // Only a batch that sets `version` listens for this. Another call may have parked the row again by now.
    if (row?.version !== undefined && !legacy && !this.run.halt && !this.run.header.parked)
      await this.reports.send(() => signalParent(rowResumed, header.id));
  }

  release(by: 'resume' | 'probe', detail?: string): void {
    const { suspension, header } = this.run;
    suspension.release(by);
    header.status = suspension.status;
    header.parked = undefined;
    this.journal.event(by, detail);
    void this.journal.checkpoint();
  }

  /** Runs an activity that costs nothing to repeat, parking for as long as it meets an obstacle. */
  async runFreeActivity<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      await this.untilReady();
      const releases = this.run.suspension.releases;
      try {
        return await work();
      } catch (error) {
        const obstacle = obstacleIn(error);
        if (!obstacle) throw error;
        await this.handleObstacle(obstacle, releases);
      }
    }
  }

  async handleObstacle(obstacle: Obstacle, releasesBefore: number): Promise<void> {
    if (obstacle.action !== 'park') throw new RunFailure(obstacle.message);
    await this.park({ cause: obstacle.cause, message: obstacle.message }, releasesBefore);
  }
}
