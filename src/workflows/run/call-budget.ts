import { CancellationScope, condition } from '@temporalio/workflow';
import { capOf, fits } from '../../core/budget/ledger.js';
import { estimatedTokens, reserveFor } from '../../core/budget/sizing.js';
import { type Amount, larger, minus, NOTHING, plus } from '../../core/budget/usage.js';
import { formatCost } from '../../core/display/labels.js';
import type { CallRequest, CallResult } from '../../core/job/calls.js';
import type { RowTerms } from '../../core/job/contract.js';
import { isFinished } from '../../core/job/record.js';
import { MAX_WAVE_BYTES } from '../../core/limits.js';
import { settingOf } from '../../core/settings/settings.js';
import type { Inbox } from '../inbox.js';
import { allowance, capsLowered, rowHolds, rowNeeds } from '../signals.js';
import { Halt } from './endings.js';
import type { Journal } from './journal.js';
import { signalParent } from './parent-link.js';
import { type RunState, sizingOf } from './state.js';

/** The next call may well go further past its reserve than any so far. */
const OVERRUN_MARGIN = 1.5;

/** Admits a call only when its reserve fits the run's budget and, in a batch, the row's allowance. */
export class CallBudget {
  private bytesInFlight = 0;
  /** Counts whatever may make room: an ended call, or the batch's answer. */
  private changes = 0;
  /** A row that has asked `ahead` had calls in flight. If that is `declined`, it waits for them and asks again. */
  private lease: 'held' | 'asked' | 'refused' | 'ahead' | 'declined' = 'held';

  constructor(
    private readonly run: RunState,
    private readonly journal: Journal,
    inbox: Inbox,
  ) {
    inbox.on(allowance, (granted, version?: number) => {
      if (version !== undefined && version !== run.row?.version) return;
      if (granted && run.row) run.row.allowance = granted;
      const denied = this.lease === 'ahead' ? 'declined' : 'refused';
      this.lease = granted ? 'held' : denied;
      this.changes++;
    });
    inbox.on(capsLowered, (...lowered) => this.giveBackAllowance(...lowered));
  }

  /** The most that a call can use, and more if an earlier call has shown that the provider goes past that. */
  reserveFor(request: CallRequest): Amount {
    const { progress } = this.run;
    const reserve = plus(reserveFor(sizingOf(this.run), request), progress.overrun ?? NOTHING);
    progress.largestReserve = larger(progress.largestReserve, reserve);
    return reserve;
  }

  /** Books an answered call. */
  settle(request: CallRequest, reserve: Amount, { usage, cost, reply }: CallResult): void {
    const { ledger, progress, legacy } = this.run;
    const sizing = sizingOf(this.run);
    const estimate = usage ? 0 : estimatedTokens(sizing, request.prompt, reply);
    ledger.settle(reserve, usage, cost, estimate);
    if (!usage || legacy) return;
    const used = { calls: 1, tokens: usage.inputTokens + usage.outputTokens, cost: request.price ? (cost ?? 0) : 0 };
    if (fits(used, reserve)) return;
    const excess = larger(minus(used, reserveFor(sizing, request)), NOTHING);
    progress.overrun = larger(progress.overrun, plus(NOTHING, excess, OVERRUN_MARGIN));
    if (!request.capped) return;
    this.journal.warn({
      code: 'reserve-passed',
      message: `${request.model} used ${used.tokens} tokens (${formatCost(cost)}) on a call that was reserved ${Math.round(reserve.tokens)} (${formatCost(reserve.cost)}). Later reserves allow for that, but a call that goes further still can pass the cap by its excess.`,
    });
  }

  /** A call with no price would count as free. A client refuses one, but a signal may name any model, or add a cap. */
  canHoldCost({ price }: CallRequest): boolean {
    const { spec, row, legacy } = this.run;
    return Boolean(legacy || price) || (spec.maxCost === undefined && !row?.leased.includes('cost'));
  }

  /** Whether the call cap leaves room for this many more. */
  affords(calls: number): boolean {
    return this.run.ledger.committedWith({ ...NOTHING, calls }).calls <= capOf(this.run.spec).calls;
  }

  /** Whether the run's budget leaves room for this much more. */
  hasRoomFor(amount: Amount): boolean {
    return this.isWithinBudget(this.run.ledger.committedWith(amount));
  }

  /** Books the reserve if there is room for it. If not, wait with `untilChange` and ask again. */
  admit(reserve: Amount, bytes: number): boolean {
    const { ledger, halt } = this.run;
    if (halt) throw new Halt(halt);
    // The run must not get so far as to ask again, or to continue as new, while an answer is on its way.
    if (this.lease === 'ahead') return false;
    const fitsWave = ledger.callsInFlight === 0 || this.bytesInFlight + bytes <= MAX_WAVE_BYTES;
    const need = ledger.committedWith(reserve);
    if (!fitsWave || !this.isWithinBudget(need) || !this.isWithinLease(need)) return false;
    ledger.reserve(reserve);
    this.bytesInFlight += bytes;
    return true;
  }

  /** Waits for a call to end or for the batch to answer, or halts the run if neither can make room for the reserve. */
  async untilChange(reserve: Amount): Promise<void> {
    const { ledger, row } = this.run;
    const need = ledger.committedWith(reserve);
    const seen = this.changes;
    // Calls in flight mostly use less than their reserves, so money is short only when there are none.
    if (ledger.callsInFlight === 0) {
      if (!row || !this.isWithinBudget(need) || this.lease === 'refused') {
        this.run.halt = 'budget';
        throw new Halt('budget');
      }
      if (this.lease === 'held' || this.lease === 'declined') await this.ask(row, need, 'asked');
    } else if (row && this.lease === 'held' && !this.isWithinLease(need) && this.callsWaitLong) {
      await this.ask(row, need, 'ahead');
    }
    await condition(() => this.changes !== seen);
  }

  /** In the batch tier a call may take a day, so one that could go beside it does not wait for it. */
  private get callsWaitLong(): boolean {
    return settingOf(this.run.spec, 'serviceTier') === 'batch';
  }

  /** Gives back all that is neither charged nor reserved, and asks the batch for `need`. */
  private ask(row: RowTerms, need: Amount, lease: 'asked' | 'ahead'): Promise<void> {
    const { ledger, header } = this.run;
    this.lease = lease;
    row.allowance = ledger.committedWith(NOTHING);
    return signalParent(rowNeeds, header.id, need, row.allowance, row.version, lease === 'ahead');
  }

  /** No further call is admitted until the batch grants an allowance under its new caps. */
  private giveBackAllowance(leased: (keyof Amount)[], version: number, steerings?: number): void {
    const { row, ledger, header, progress } = this.run;
    if (!row || isFinished(header.status)) return;
    header.steerings = steerings;
    if (version > (row.version ?? 0)) {
      Object.assign(row, { leased, version, allowance: progress.account.charged });
      this.lease = 'held';
      this.changes++;
      CancellationScope.nonCancellable(() =>
        signalParent(rowHolds, header.id, ledger.committedWith(NOTHING), version),
      ).catch(() => {});
    }
    this.journal.event('extend', "the batch's budget is lowered");
    void this.journal.checkpoint();
  }

  private isWithinBudget(need: Amount): boolean {
    return fits(need, capOf(this.run.spec));
  }

  private isWithinLease(need: Amount): boolean {
    const { row } = this.run;
    return row?.leased.every((part) => need[part] <= (row.allowance?.[part] ?? 0)) ?? true;
  }

  /** A call has ended, and the ledger is about to be told how. */
  ended(bytes: number): void {
    this.bytesInFlight -= bytes;
    this.changes++;
  }
}
