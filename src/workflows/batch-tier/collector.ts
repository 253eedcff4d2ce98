import { condition, continueAsNew, startChild, uuid4, workflowInfo } from '@temporalio/workflow';
import { uiSummary } from '../../core/display/temporal-ui.js';
import { type CallAddress, WITHDRAWN } from '../../core/job/batch-tier.js';
import type { BatchRoute } from '../../core/job/calls.js';
import { MAX_PENDING_SIGNALS, payloadBytes } from '../../core/limits.js';
import { Inbox } from '../inbox.js';
import { patient } from './activities.js';
import { autoreasonProviderBatch } from './provider-batch.js';
import {
  batchEnded,
  jobEnds,
  type QueuedCall,
  queueCalls,
  trySignal,
  type Withdrawal,
  withdrawCalls,
} from './signals.js';

/** A worker holds a batch's prompts in memory while it sends them. Providers take 200 MB. */
const MOST_PROMPT_BYTES = 32_000_000;
/** The addresses of all waiting calls must fit one payload. That is about 10,000 calls, and providers take 50,000. */
const MOST_ADDRESS_BYTES = 1_000_000;
/** Temporal terminates a workflow whose task passes 4 MB. */
const MOST_SIGNAL_BYTES = 1_000_000;
const WITHDRAWAL_BYTES = 70;
/** The next call starts a new collector. */
const IDLE = '1h';

/** The calls of one model that wait for others to join them. */
interface Group {
  model: string;
  route: BatchRoute;
  calls: CallAddress[];
  promptBytes: number;
  addressBytes: number;
  sendAt: number;
}

interface CollectorState {
  groups: Group[];
  /** The workflow ids of the provider batches under way. */
  open: string[];
  /** Those that the provider batches have yet to hear of. */
  withdrawn?: Withdrawal[];
}

/** Gathers the calls of one job's runs, and starts a provider batch for each group of them. */
export async function autoreasonCollector(carried: CollectorState = { groups: [], open: [] }): Promise<void> {
  return new Collector(carried).execute();
}

class Collector {
  private groups: Group[];
  private readonly open: Set<string>;
  private readonly withdrawn: Withdrawal[];
  /** The job is ending, and the provider batches have yet to hear of it. */
  private mustPassOnEnd = false;
  private hasJobEnded = false;

  constructor({ groups, open, withdrawn = [] }: CollectorState) {
    this.withdrawn = withdrawn;
    this.groups = groups;
    this.open = new Set(open);
  }

  async execute(): Promise<void> {
    this.listen();
    for (;;) {
      const due = this.groups.find(({ sendAt }) => sendAt <= Date.now());
      if (this.withdrawn.length > 0) await this.withdraw();
      else if (this.mustPassOnEnd) await this.passOnEnd();
      else if (due) await this.send(due);
      else if (this.hasJobEnded && this.isEmpty) return;
      else if (workflowInfo().continueAsNewSuggested) await this.continueAsNew();
      else if (!(await this.untilChange()) && this.groups.length === 0) {
        // After an idle hour, an empty signal shows which provider batches are still running.
        await this.tellOpen((id) => trySignal(id, withdrawCalls, []));
        if (this.isEmpty) return;
      }
    }
  }

  private continueAsNew(): Promise<never> {
    const { groups, open, withdrawn } = this;
    return continueAsNew<typeof autoreasonCollector>({ groups, open: [...open], withdrawn });
  }

  private get isEmpty(): boolean {
    return this.groups.length === 0 && this.open.size === 0;
  }

  private get nextSendAt(): number {
    return Math.min(...this.groups.map(({ sendAt }) => sendAt));
  }

  /** False if nothing changed before the next group was due, or for the whole idle time. */
  private untilChange(): Promise<boolean> {
    const { nextSendAt } = this;
    const hasChanged = (): boolean =>
      this.nextSendAt !== nextSendAt ||
      this.withdrawn.length > 0 ||
      this.mustPassOnEnd ||
      (this.hasJobEnded && this.isEmpty) ||
      workflowInfo().continueAsNewSuggested;
    return condition(hasChanged, this.groups.length > 0 ? nextSendAt - Date.now() : IDLE);
  }

  private listen(): void {
    const inbox = new Inbox();
    inbox.on(queueCalls, (calls) => {
      this.hasJobEnded = false;
      for (const call of calls) this.add(call);
    });
    inbox.on(withdrawCalls, (runs) => {
      this.withdrawn.push(...runs);
    });
    inbox.on(jobEnds, () => {
      this.hasJobEnded = true;
      this.mustPassOnEnd = true;
    });
    inbox.on(batchEnded, (id) => {
      this.open.delete(id);
    });
    inbox.open();
  }

  private add({ address, model, route, bytes }: QueuedCall): void {
    const hasRoom = (group: Group): boolean =>
      group.promptBytes < MOST_PROMPT_BYTES && group.addressBytes < MOST_ADDRESS_BYTES;
    let group = this.groups.find((one) => one.model === model && hasRoom(one));
    if (!group) {
      group = { model, route, calls: [], promptBytes: 0, addressBytes: 0, sendAt: Date.now() + route.waitMs };
      this.groups.push(group);
    }
    group.calls.push(address);
    group.promptBytes += bytes;
    group.addressBytes += payloadBytes(address);
    const addressBytes = this.groups.reduce((sum, one) => sum + one.addressBytes, 0);
    if (!hasRoom(group) || addressBytes >= MOST_ADDRESS_BYTES) group.sendAt = Date.now();
  }

  /** A provider batch is a child that is abandoned, so that it outlives continue-as-new. */
  private async send(group: Group): Promise<void> {
    const { model, route, calls } = group;
    const collector = workflowInfo().workflowId;
    const workflowId = `${collector}/${uuid4()}`;
    this.groups = this.groups.filter((one) => one !== group);
    this.open.add(workflowId);
    await startChild(autoreasonProviderBatch, {
      workflowId,
      args: [{ collector, model, route, calls }],
      parentClosePolicy: 'ABANDON',
      staticSummary: uiSummary(`${calls.length} calls`, model),
    });
  }

  /** Every provider batch hears of every withdrawal, so a wide job's are passed on a share at a time. */
  private async withdraw(): Promise<void> {
    const gone = new Set(this.withdrawn.map(({ runId }) => runId));
    const listeners = Math.max(1, Math.min(this.open.size, MAX_PENDING_SIGNALS));
    const runs = this.withdrawn.splice(0, Math.floor(MOST_SIGNAL_BYTES / WITHDRAWAL_BYTES / listeners));
    const isShare = this.withdrawn.length > 0;
    const unsent = this.groups.flatMap(({ calls }) => calls.filter(({ runId }) => gone.has(runId)));
    for (const group of this.groups) group.calls = group.calls.filter(({ runId }) => !gone.has(runId));
    this.groups = this.groups.filter(({ calls }) => calls.length > 0);
    await this.tellOpen((id) => trySignal(id, withdrawCalls, runs));
    if (unsent.length > 0) await patient.handBack(unsent, WITHDRAWN);
    if (isShare && workflowInfo().continueAsNewSuggested) await this.continueAsNew();
  }

  /** Calls that are left belong to runs that were terminated. */
  private async passOnEnd(): Promise<void> {
    this.mustPassOnEnd = false;
    if (this.hasJobEnded) this.groups = [];
    await this.tellOpen((id) => trySignal(id, jobEnds));
  }

  /** One that cannot be told has been terminated, and will never report its end. */
  private async tellOpen(tell: (id: string) => Promise<boolean>): Promise<void> {
    for (const ids = [...this.open]; ids.length > 0; ) {
      await Promise.all(
        ids.splice(0, MAX_PENDING_SIGNALS).map(async (id) => {
          if (!(await tell(id)) && this.open.delete(id)) await patient.giveUpStranded(id);
        }),
      );
    }
  }
}
