import {
  ApplicationFailure,
  CancellationScope,
  condition,
  isCancellation,
  makeContinueAsNewFunc,
  patched,
  rootCause,
  workflowInfo,
} from '@temporalio/workflow';
import { NOT_REVIEWED } from '../../core/advice/outcome-warnings.js';
import { messageOf } from '../../core/errors.js';
import type { Park } from '../../core/job/calls.js';
import { HEADER_MEMO, type RowOutcome, RUN_FAILED, type RunInput } from '../../core/job/contract.js';
import {
  type Checkpoint,
  type Evaluation,
  type RunResult,
  resultOf,
  type StopReason,
  succeeded,
  wasCutShort,
} from '../../core/job/record.js';
import { kilobytes, MAX_PAYLOAD_BYTES, payloadBytes } from '../../core/limits.js';
import type { Decision } from '../../core/review/decision.js';
import { assertIsStep } from '../../strategies/misuse.js';
import { type Registry, registryOf } from '../../strategies/registry.js';
import { evaluate } from '../../strategies/shared/evaluate.js';
import type { Context, Strategy } from '../../strategies/strategy.js';
import { closeCollector } from '../batch-tier/collector-link.js';
import type { Conventions } from '../conventions.js';
import { FORMAT_1 } from '../format-1/index.js';
import { Inbox } from '../inbox.js';
import { reportEnd, rowEnded } from '../signals.js';
import { Approval } from './approval.js';
import { Asker } from './asker.js';
import { CallBudget } from './call-budget.js';
import { Caller } from './caller.js';
import { contextOf } from './context.js';
import { completedSpec, withRecordedDefaults } from './defaults.js';
import { Halt, RunFailure } from './endings.js';
import { Fallbacks } from './fallbacks.js';
import { checkInput } from './input.js';
import { Journal } from './journal.js';
import { withOutcomeWarnings } from './outcome.js';
import { signalParent } from './parent-link.js';
import { Parking } from './parking.js';
import { recordStep } from './passes.js';
import { SavedAnswers } from './saved-answers.js';
import { initialState, type RunState } from './state.js';
import { acceptSteering } from './steering.js';
import { ToolRunner } from './tool-runner.js';

/** The patch that marks an execution whose wording is frozen in its spec, and whose heuristics are activities. */
const RECORDED_HEURISTICS = 'recorded-heuristics';

export type RunWorkflow = (input: RunInput) => Promise<RunResult>;
type RunOutcome = RunResult | RowOutcome;

interface End {
  stopReason?: StopReason;
  error?: string;
  decision?: Decision;
  /** Set if a row fails where a run of its own would have parked. */
  unmended?: Park;
}

/** The run workflow, with strategies of your own beside the built-in ones. Export it as `autoreasonRun`. */
export function createRunWorkflow({ strategies = [] }: { strategies?: readonly Strategy[] } = {}): RunWorkflow {
  const registry = registryOf(strategies);
  return async function autoreasonRun(input) {
    checkInput(input, registry);
    const legacy = patched(RECORDED_HEURISTICS) ? undefined : FORMAT_1;
    const spec = legacy
      ? completedSpec(input.spec, registry, legacy)
      : await withRecordedDefaults(input.spec, registry);
    const run = new Run({ ...input, spec }, registry, legacy);
    // Only a batch sets `row`, and it knows that it gets a RowOutcome.
    return run.execute() as Promise<RunResult>;
  };
}

/** Owns what every strategy shares: the loop of passes, its end, and continue-as-new. */
class Run {
  private readonly state: RunState;
  private readonly inbox: Inbox;
  private readonly journal: Journal;
  private readonly parking: Parking;
  private readonly budget: CallBudget;
  private readonly answers: SavedAnswers;
  private readonly asker: Asker;
  private readonly tools: ToolRunner;
  private readonly approval?: Approval;
  /** Cancelled to end whatever the strategy has under way. */
  private readonly work = new CancellationScope();
  private evaluation?: Evaluation;

  constructor(input: RunInput, registry: Registry, legacy: Conventions | undefined) {
    this.state = initialState(input, registry, legacy);
    this.inbox = new Inbox(legacy !== undefined);
    this.journal = new Journal(this.state, input.carried?.events);
    this.parking = new Parking(this.state, this.journal);
    this.budget = new CallBudget(this.state, this.journal, this.inbox);
    this.answers = new SavedAnswers(this.state.progress);
    this.tools = new ToolRunner(this.state, this.parking);
    const fallbacks = new Fallbacks(this.state, this.journal);
    const caller = new Caller(this.state, this.journal, this.parking, this.budget, fallbacks);
    this.asker = new Asker(this.state, caller, this.parking, this.answers, fallbacks);
    if (input.spec.approval) this.approval = new Approval(this.state, this.inbox);
  }

  async execute(): Promise<RunOutcome> {
    const { state, journal, inbox } = this;
    const halt = (reason: StopReason): void => {
      state.halt ??= reason;
      this.work.cancel();
    };
    state.header.status = state.suspension.status;
    if (journal.hasEvents) void journal.checkpoint();
    acceptSteering(inbox, state, journal, this.parking, halt);
    inbox.on(reportEnd, () => {
      if (state.row) state.row.reportsEnd = true;
    });
    inbox.open();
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
    return stopReason ? this.conclude(stopReason) : this.continueAsNew();
  }

  /** Runs passes until there is a reason to stop. Null means that history has grown long. */
  private async refine(): Promise<StopReason | null> {
    const { state, journal } = this;
    const { progress } = state;
    const strategy = state.registry.named(state.spec.strategy);
    for (;;) {
      if (state.halt) throw new Halt(state.halt);
      const isAtCap = (): boolean => progress.next > state.spec.maxPasses;
      if (isAtCap() && (await this.concludes(isAtCap))) return 'max-passes';
      const callsNeeded = (strategy.callsPerPass?.(state.spec) ?? 1) - Object.keys(progress.unfinished).length;
      if (progress.next > 0 && !this.budget.affords(callsNeeded)) throw new Halt('budget');

      const guidanceBefore = progress.guidance.length;
      const context = this.context();
      const step = await (progress.next === 0 ? strategy.start(context) : strategy.pass(context, progress.state));
      if (!state.legacy) assertIsStep(strategy, step);
      assertFitsPayload(state, step.state, step.best, ...(state.legacy ? [] : [step.output]));
      this.answers.passEnded();
      journal.passEnded(recordStep(state, journal, step));
      if (state.spec.evaluate) await journal.checkpoint();

      // A pass that began before the latest guidance has not followed it, so the run goes on.
      if (step.stop && (await this.concludes(() => progress.guidance.length === guidanceBefore))) return step.stop;
      // The last pass shares the run's final checkpoint.
      if (journal.hasUnsavedPass && !isAtCap()) await journal.checkpoint();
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
      const { legacy, ledger } = this.state;
      if (!(error instanceof Halt) || (error.reason !== 'budget' && !legacy)) throw error;
      if (!legacy) await CancellationScope.nonCancellable(() => condition(() => ledger.callsInFlight === 0));
      this.journal.warn({
        code: 'not-evaluated',
        message: 'The budget ran out before the evaluation. Raise it with extend.',
      });
    }
    if (!isDone()) this.evaluation = undefined;
    return isDone();
  }

  private context(): Context {
    return contextOf(this.state, this.journal, this.tools, this.asker);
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
    if (halted && !wasCancelled) return this.conclude(halted);
    const unmended = error instanceof RunFailure ? error.park : undefined;
    // A cancelled workflow has no result, so a row tells its batch what it has spent, unless release 1.0 started it.
    if (wasCancelled && state.row?.version !== undefined) state.row.reportsEnd = true;
    const outcome = await this.finish(halted ? { stopReason: halted } : { error: message, unmended });
    if (wasCancelled) throw error;
    throw ApplicationFailure.nonRetryable(message, RUN_FAILED, outcome);
  }

  /** Ends the run, once a person has decided if it needs that. A run that they send back or extend goes on as new. */
  private async conclude(stopReason: StopReason): Promise<RunOutcome> {
    const { state, journal, approval } = this;
    if (!approval || !state.progress.best || stopReason === 'stopped') return this.finish({ stopReason });
    state.clock.stop();
    state.suspension.release('resume');
    Object.assign(state.header, { status: 'awaiting-review', parked: undefined, warnings: withOutcomeWarnings(state) });
    let decision: Decision | undefined;
    try {
      await journal.checkpoint({ evaluation: this.evaluation });
      decision = await approval.untilDecided();
    } catch (error) {
      return this.endEarly(error);
    }
    if (decision && decision.decision !== 'sent-back') return this.finish({ stopReason, decision });
    if (state.halt !== 'stopped') state.halt = null;
    if (decision) journal.event('guide', decision.note);
    await journal.checkpoint({ decision });
    return this.continueAsNew();
  }

  private async finish({ stopReason, error, decision, unmended }: End): Promise<RunOutcome> {
    const { header, progress, row } = this.state;
    Object.assign(header, {
      status: stopReason ? 'completed' : 'failed',
      stopReason: stopReason ?? null,
      error,
      parked: undefined,
      warnings: withOutcomeWarnings(this.state),
    });
    if (this.approval && stopReason && !decision) this.journal.warn(NOT_REVIEWED);
    if (!row && this.state.spec.serviceTier === 'batch') await closeCollector();
    const checkpoint = await this.journal.checkpoint({ evaluation: this.evaluation, saved: this.saved(), decision });
    const result = resultOf(checkpoint);
    if (!row) return result;
    const { account, largestReserve, overrun } = progress;
    const outcome: RowOutcome = {
      succeeded: succeeded(result),
      cutShort: wasCutShort(result),
      warnings: result.warnings,
      ...account,
      usageBefore: row.usageBefore,
      largestReserve,
      overrun,
      unmended,
    };
    // The signal fails only if the batch has been terminated, and the row's record is whole without it.
    if (row.reportsEnd)
      await CancellationScope.nonCancellable(() => signalParent(rowEnded, header.id, outcome)).catch(() => {});
    return outcome;
  }

  private saved(): Checkpoint['saved'] {
    const { best, output, ...progress } = { ...this.state.progress, elapsedMs: this.state.clock.elapsedMs };
    const whole = { ...progress, unfinished: this.answers.all };
    const fitsPayload = payloadBytes([this.state.spec, whole, best, output]) <= MAX_PAYLOAD_BYTES;
    return fitsPayload ? whole : { ...progress, unfinished: {} };
  }

  private async continueAsNew(): Promise<RunOutcome> {
    const { state } = this;
    await CancellationScope.nonCancellable(() => condition(() => !this.journal.isSaving));
    if (state.halt) return this.conclude(state.halt);
    const { spec, header, row, parkSignal } = state;
    const progress = { ...state.progress, elapsedMs: state.clock.elapsedMs };
    return makeContinueAsNewFunc<RunWorkflow>({ memo: { [HEADER_MEMO]: header } })({
      spec,
      row,
      parkSignal,
      carried: { header, progress },
    });
  }
}

function assertFitsPayload({ spec, progress }: RunState, ...carried: unknown[]): void {
  const bytes = payloadBytes([spec, progress.firstDraft, progress.guidance, ...carried]);
  if (bytes <= MAX_PAYLOAD_BYTES) return;
  throw new RunFailure(
    `The run's state has grown to ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_PAYLOAD_BYTES)}. Use a shorter document, or set --max-words.`,
  );
}
