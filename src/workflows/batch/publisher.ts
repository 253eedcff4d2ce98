import { CancellationScope, condition, setCurrentDetails, upsertMemo } from '@temporalio/workflow';
import { uiDetails } from '../../core/display/temporal-ui.js';
import type { BatchCheckpoint, BatchHeader } from '../../core/job/batch.js';
import { HEADER_MEMO } from '../../core/job/contract.js';
import { newEvent, type RunEvent, type Status } from '../../core/job/record.js';
import { local } from '../activities.js';
import { updateSearchAttributes } from '../search-attributes.js';

/** Counts are published no more often than this, since rows may end many times a second. Events go out at once. */
const QUIET_MS = 1000;
/** The header lists the rows under way, so that of a wide batch is published less often. */
const QUIET_MS_A_ROW = 1;

/** Publishes a batch's header to the store, to history and to the memo. */
export class Publisher {
  private isStale = true;
  private isClosing = false;
  private readonly loop: Promise<void>;

  constructor(
    private readonly snapshot: () => Required<Omit<BatchCheckpoint, 'events'>>,
    /** Set if release 1.0 began this execution. */
    private readonly isLegacy: boolean,
    /** The status that was published last. */
    private status: Status,
    private readonly events: RunEvent[] = [],
  ) {
    this.loop = CancellationScope.nonCancellable(() => this.run());
  }

  changed(): void {
    this.isStale = true;
  }

  event(type: RunEvent['type'], detail?: string): void {
    this.events.push(newEvent(type, 0, detail));
  }

  /** Publishes what is left, with the settings. */
  async close(): Promise<void> {
    this.isClosing = true;
    await this.loop;
    do await CancellationScope.nonCancellable(() => this.publish(true));
    while (this.events.length > 0);
  }

  private async run(): Promise<void> {
    const isUrgent = (): boolean => this.isClosing || this.events.length > 0;
    for (let first = true; ; first = false) {
      await condition(() => this.isStale || isUrgent());
      if (this.isClosing) return;
      const { active } = await this.publish(first || this.events.length > 0);
      await condition(isUrgent, Math.max(QUIET_MS, active.length * QUIET_MS_A_ROW));
    }
  }

  private async publish(withSettings: boolean): Promise<BatchHeader> {
    this.isStale = false;
    const { header, saved } = this.snapshot();
    const checkpoint = { header, events: this.events.splice(0), ...(withSettings && { saved }) };
    await local.saveCheckpoint(checkpoint, undefined, undefined, undefined, header.status !== this.status);
    this.status = header.status;
    upsertMemo({ [HEADER_MEMO]: header });
    if (!this.isLegacy) updateSearchAttributes(header, saved.spec);
    const { total, succeeded, failed, cutShort } = header.rows;
    setCurrentDetails(
      uiDetails(header, [
        `${succeeded} of ${total} rows succeeded`,
        `${failed} failed`,
        ...(cutShort ? [`${cutShort} cut short`] : []),
        `${header.active.length} under way`,
      ]),
    );
    return header;
  }
}
