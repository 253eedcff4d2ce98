import { ActivityFailure, ApplicationFailure, condition } from '@temporalio/workflow';
import { OBSTACLE, type Obstacle, type Park } from '../../core/job/calls.js';
import { namedModels } from '../../core/settings/models.js';
import { local } from '../activities.js';
import { rowParked } from '../signals.js';
import { batchHandle } from './batch-link.js';
import { RunFailure } from './endings.js';
import type { Journal } from './journal.js';
import type { RunState } from './state.js';

export function obstacleIn(error: unknown): Obstacle | null {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return cause instanceof ApplicationFailure && cause.type === OBSTACLE ? (cause.details?.[0] as Obstacle) : null;
}

/** Holds a run, with all its work, until a person has mended the cause. */
export class Parking {
  private lookedAt: number | null = null;
  private answeredAt: number | null = null;
  private looking: Promise<void> = Promise.resolve();

  constructor(
    private readonly run: RunState,
    private readonly journal: Journal,
  ) {}

  get isFree(): boolean {
    return !this.run.holds.held && this.answeredAt === this.run.holds.releases;
  }

  /** Waits until work may start. After each release the worker is asked again, for the mend may be a new one. */
  async untilFree(): Promise<void> {
    const { holds } = this.run;
    while (holds.held) await condition(() => !holds.held);
    if (this.lookedAt !== holds.releases) this.lookAtWorker();
    await this.looking;
  }

  lookAtWorker(): void {
    const { releases } = this.run.holds;
    this.lookedAt = releases;
    this.answeredAt = null;
    this.looking = local.describeWorker(namedModels(this.run.spec)).then((facts) => {
      this.run.worker = facts;
      if (releases === this.lookedAt) this.answeredAt = releases;
    });
    // Whoever next needs the facts meets the error.
    this.looking.catch(() => {});
  }

  /** Parks until the next release. `releasesBefore` is their count when the failed work began: a later one is its mend. */
  async park(park: Park, releasesBefore: number): Promise<void> {
    const { holds, header, ledger, row } = this.run;
    const released = (): boolean => holds.releases !== releasesBefore;
    // One row's odd text must not hold up a whole batch, which parks only if such failures keep coming.
    if (row && (park.cause === 'replies' || park.cause === 'context')) throw new RunFailure(park.message, park);
    if (released() || holds.parked) return condition(released);

    holds.parked = park;
    // A command exits when it sees the park, which would lose any call still in flight.
    await condition(() => ledger.callsInFlight === 0 || released());
    if (released()) return;
    header.status = 'parked';
    header.parked = park;
    this.journal.event('park', park.message);
    await this.journal.checkpoint();
    if (row) await batchHandle().signal(rowParked, header.id, park);
    if (released()) return;
    if (await holds.untilProbeIsDue(row ? undefined : this.run.worker.probeAfterMs)) this.release('probe');
  }

  release(by: 'resume' | 'probe', detail?: string): void {
    const { holds, header } = this.run;
    holds.release(by);
    header.status = holds.status;
    header.parked = undefined;
    this.journal.event(by, detail);
    void this.journal.checkpoint();
  }

  /** Runs an activity that is free to repeat, parking for as long as it meets an obstacle. */
  async persist<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      await this.untilFree();
      const releases = this.run.holds.releases;
      try {
        return await work();
      } catch (error) {
        const obstacle = obstacleIn(error);
        if (!obstacle) throw error;
        await this.overcome(obstacle, releases);
      }
    }
  }

  async overcome(obstacle: Obstacle, releasesBefore: number): Promise<void> {
    if (obstacle.action !== 'park') throw new RunFailure(obstacle.message);
    await this.park({ cause: obstacle.cause, message: obstacle.message }, releasesBefore);
  }
}
