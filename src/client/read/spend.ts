import { addUsage, larger, NO_USAGE, NOTHING, plus, type Usage, usageSince } from '../../core/budget/usage.js';
import type { BatchHeader, Header } from '../../core/job/batch.js';
import { rowRunId } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import { CallTally } from '../../store/call-tally.js';
import { lacksWorker } from '../hosting/own-queue.js';
import type { Session } from '../session.js';

/** What an open job has spent. Its header counts only the passes, or the rows, that have ended. */
export class Spend {
  private tallies = new Map<string, CallTally>();

  constructor(private readonly session: Pick<Session, 'store' | 'hosting'>) {}

  /** The header, with the work under way in its usage. */
  async of<Kind extends Header>(header: Kind): Promise<Kind> {
    if (isFinished(header.status)) return header;
    const isOrphaned = lacksWorker(this.session.store, header);
    const usage =
      header.kind === 'run' ? this.ofRun(header.id, header, isOrphaned) : await this.ofBatch(header, isOrphaned);
    return { ...header, usage };
  }

  private async ofBatch(
    { id, active, usage, usageBefore = NO_USAGE }: BatchHeader,
    isOrphaned: boolean,
  ): Promise<Usage> {
    const ids = active.map((key) => rowRunId(id, key));
    const headers = await this.session.hosting.peek(ids);
    const underWay = new Set(ids);
    this.tallies = new Map([...this.tallies].filter(([row]) => underWay.has(row)));
    const now = ids.map((row, index) => this.ofRun(row, headers[index] ?? null, isOrphaned)).reduce(addUsage, NO_USAGE);
    return now.calls < usageBefore.calls ? usage : addUsage(usage, usageSince(usageBefore, now));
  }

  private ofRun(id: string, header: Header | null, isOrphaned: boolean): Usage {
    if (header && isFinished(header.status)) return header.usage;
    const tally = this.tallies.get(id) ?? new CallTally(this.session.store.folderOf(id));
    this.tallies.set(id, tally);
    const { usage = NO_USAGE } = header ?? {};
    const logged = tally.read();
    // With no worker, no answer will come to a live call that is still out.
    const out = isOrphaned
      ? [...this.session.store.sentCalls(id).values()].filter(
          ({ number, isBatched }) => !isBatched && !tally.has(number),
        )
      : [];
    const lost = larger(
      usage.lost,
      out.reduce((sum, { reserve }) => plus(sum, reserve), NOTHING),
    );
    return { ...(logged.calls > usage.calls ? logged : usage), ...(lost.calls > 0 && { lost }) };
  }
}

/** For a watcher. It spends at most a twentieth of its time on reading, and repeats its last figure in between. */
export class PacedSpend extends Spend {
  private last?: { usage: Usage; until: number };

  override async of<Kind extends Header>(header: Kind): Promise<Kind> {
    const startedAt = performance.now();
    if (!this.last || startedAt >= this.last.until) {
      const { usage } = await super.of(header);
      this.last = { usage, until: startedAt + 20 * (performance.now() - startedAt) };
    }
    return this.last.usage.calls < header.usage.calls ? header : { ...header, usage: this.last.usage };
  }
}
