import {
  ApplicationFailure,
  CancellationScope,
  condition,
  isCancellation,
  makeContinueAsNewFunc,
  rootCause,
  workflowInfo,
} from '@temporalio/workflow';
import { messageOf } from '../../core/errors.js';
import { HEADER_MEMO, type RowOutcome, type RunInput } from '../../core/job/contract.js';
import {
  type Checkpoint,
  type Evaluation,
  type RunResult,
  resultOf,
  type StopReason,
  succeeded,
} from '../../core/job/record.js';
import { kilobytes, MAX_PAYLOAD_BYTES, payloadBytes } from '../../core/limits.js';
import { specSchema } from '../../core/settings/settings.js';
import { validate } from '../../core/settings/validate.js';
import { evaluate } from '../../strategies/shared/evaluate.js';
import { strategyNamed } from '../../strategies/spec.js';
import type { Context, Strategy } from '../../strategies/strategy.js';
import { Asker } from './asker.js';
import { Purse } from './call-budget.js';
import { Caller } from './caller.js';
import { contextOf } from './context.js';
import { Halt, RunFailure } from './endings.js';
import { Journal } from './journal.js';
import { Parking } from './parking.js';
import { recordStep } from './passes.js';
import { openState, type RunState } from './state.js';
import { acceptSteering } from './steering.js';

export type RunWorkflow = (input: RunInput) => Promise<RunResult>;
type RunOutcome = RunResult | RowOutcome;

/** The run workflow, with strategies of your own beside the built-in ones. Export it as `autoreasonRun`. */
export function createRunWorkflow({ strategies = [] }: { strategies?: readonly Strategy[] } = {}): RunWorkflow {
  return async function autoreasonRun(input) {
    try {
      if (!input?.carried) validate(specSchema, input?.spec, 'The run input is not a spec made by resolveSpec');
    } catch (error) {
      throw ApplicationFailure.nonRetryable(messageOf(error), 'InputError');
    }
    // Only a batch sets `row`, and it knows that it gets a RowOutcome.
    return new Run(input, strategies).execute() as Promise<RunResult>;
  };
}

/** Owns what every strategy shares: the loop of passes, its end, and continue-as-new. */
class Run {
  private readonly state: RunState;
  private readonly journal: Journal;
  private readonly parking: Parking;
  private readonly purse: Purse;
  private readonly asker: Asker;
  /** Cancelled to end whatever the strategy has under way. */
  private readonly work = new CancellationScope();
  private evaluation?: Evaluation;

  constructor(
    input: RunInput,
    private readonly strategies: readonly Strategy[],
  ) {
    this.state = openState(input);
    this.journal = new Journal(this.state, input.carried?.events);
    this.parking = new Parking(this.state, this.journal);
    this.purse = new Purse(this.state);
    this.asker = new Asker(this.state, new Caller(this.state, this.journal, this.parking, this.purse), this.parking);
  }

  async execute(): Promise<RunOutcome> {
    const { state, journal } = this;
    const halt = (reason: StopReason): void => {
      state.halt ??= reason;
      this.work.cancel();
    };
    state.header.status = state.holds.status;
    if (journal.hasEvents) void journal.checkpoint();
    acceptSteering(state, journal, this.parking, halt);
    state.clock.watch(
      () => state.spec.maxTime,
      () => halt('budget'),
    );

    let stopReason: StopReason | null;
    try {
      stopReason = await this.work.run(() => this.refine());
    } catch (error) {
      return this.endEarly(error);
    }
    return stopReason ? this.finish({ stopReason }) : this.continueAsNew();
  }

  /** Runs passes until there is a reason to stop. Null means that history has grown long. */
  private async refine(): Promise<StopReason | null> {
    const { state, journal } = this;
    const { progress } = state;
    const strategy = strategyNamed(state.spec.strategy, this.strategies);
    for (;;) {
      if (state.halt) throw new Halt(state.halt);
      const isAtCap = (): boolean => progress.next > state.spec.maxPasses;
      if (isAtCap() && (await this.concludes(isAtCap))) return 'max-passes';
      const callsNeeded = (strategy.callsPerPass?.(state.spec) ?? 1) - Object.keys(progress.unfinished).length;
      if (progress.next > 0 && !this.purse.affords(callsNeeded)) throw new Halt('budget');

      const guidanceBefore = progress.guidance.length;
      const context = this.context();
      const step = await (progress.next === 0 ? strategy.start(context) : strategy.pass(context, progress.state));
      assertCarriable(state, step.state, step.best);
      this.asker.passEnded();
      journal.passEnded(recordStep(state, journal, step));
      if (state.spec.evaluate) await journal.checkpoint();

      // A pass that began before the latest guidance cannot be the last word on it.
      if (step.stop && (await this.concludes(() => progress.guidance.length === guidanceBefore))) return step.stop;
      // The last pass shares the run's final checkpoint.
      if (journal.holdsPass && !isAtCap()) await journal.checkpoint();
      if (workflowInfo().continueAsNewSuggested && !isAtCap()) return null;
    }
  }

  /** Evaluates a run that is done, and says whether it still is: steering may come during the evaluation. */
  private async concludes(isDone: () => boolean): Promise<boolean> {
    const { firstDraft, best } = this.state.progress;
    if (!isDone() || firstDraft === undefined || !best) return isDone();
    try {
      this.evaluation = await evaluate(this.context(), firstDraft, best.text);
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      this.journal.warn({
        code: 'not-evaluated',
        message: 'The budget ran out before the evaluation. Raise it with extend.',
      });
    }
    if (!isDone()) this.evaluation = undefined;
    return isDone();
  }

  private context(): Context {
    return contextOf(this.state, this.journal, this.parking, this.asker);
  }

  private async endEarly(error: unknown): Promise<RunOutcome> {
    const { state } = this;
    const wasCancelled = CancellationScope.current().consideredCancelled;
    const halted = error instanceof Halt ? error.reason : isCancellation(error) ? (state.halt ?? 'stopped') : null;
    state.halt ??= halted ?? 'failed';
    this.work.cancel();
    await CancellationScope.nonCancellable(() => condition(() => state.ledger.callsInFlight === 0));

    // Any other error would only fail the workflow task, and leave the run open for ever.
    const message = rootCause(error) ?? messageOf(error);
    const outcome = await this.finish(halted ? { stopReason: halted } : { error: message });
    if (wasCancelled) throw error;
    if (halted) return outcome;
    const unmended = error instanceof RunFailure ? error.unmended : undefined;
    throw ApplicationFailure.nonRetryable(message, 'RunFailed', { ...outcome, unmended });
  }

  private async finish({ stopReason, error }: { stopReason?: StopReason; error?: string }): Promise<RunOutcome> {
    const { header, progress, row } = this.state;
    Object.assign(header, {
      status: stopReason ? 'completed' : 'failed',
      stopReason: stopReason ?? null,
      error,
      parked: undefined,
    });
    const checkpoint = await this.journal.checkpoint({ evaluation: this.evaluation, saved: this.saved() });
    const result = resultOf(checkpoint);
    return row ? { succeeded: succeeded(result), warnings: result.warnings, ...progress.account } : result;
  }

  private saved(): Checkpoint['saved'] {
    const { best, output, ...progress } = { ...this.state.progress, elapsedMs: this.state.clock.elapsedMs };
    const whole = { ...progress, unfinished: this.asker.unfinished };
    const fitsPayload = payloadBytes([this.state.spec, whole, best, output]) <= MAX_PAYLOAD_BYTES;
    return fitsPayload ? whole : { ...progress, unfinished: {} };
  }

  private async continueAsNew(): Promise<RunOutcome> {
    const { state } = this;
    await CancellationScope.nonCancellable(() => condition(() => !this.journal.isSaving));
    if (state.halt) return this.finish({ stopReason: state.halt });
    const { spec, header, row } = state;
    const progress = { ...state.progress, elapsedMs: state.clock.elapsedMs };
    return makeContinueAsNewFunc<RunWorkflow>({ memo: { [HEADER_MEMO]: header } })({
      spec,
      row,
      carried: { header, progress },
    });
  }
}

function assertCarriable({ spec, progress }: RunState, ...carried: unknown[]): void {
  const bytes = payloadBytes([spec, progress.firstDraft, progress.guidance, ...carried]);
  if (bytes <= MAX_PAYLOAD_BYTES) return;
  throw new RunFailure(
    `The run's state has grown to ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_PAYLOAD_BYTES)}. Use a shorter document, or set --max-words.`,
  );
}
