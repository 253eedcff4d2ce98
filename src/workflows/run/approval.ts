import { condition, defineSignal, log } from '@temporalio/workflow';
import { isVersionOf, reviewOf, type StandingDecision } from '../../core/review/decision.js';
import {
  type DecisionRequest,
  decisionRequestSchema,
  newDecision,
  passesFor,
  REVIEW_SIGNAL,
} from '../../core/review/request.js';
import type { Inbox } from '../inbox.js';
import type { RunState } from './state.js';

const review = defineSignal<[unknown]>(REVIEW_SIGNAL);

/** Holds a run's result until a person decides on it. The wait needs no worker. */
export class Approval {
  private decision?: StandingDecision;

  /** The handler is set from the start, because Temporal would keep an early signal and apply it to a later text. */
  constructor(
    private readonly run: RunState,
    inbox: Inbox,
  ) {
    inbox.on(review, (argument) => {
      const { data: request } = decisionRequestSchema.safeParse(argument);
      const { header, progress } = run;
      // Only the text counts, since a client may not know the decisions of an execution that has expired.
      const isStale = request?.ifVersion !== undefined && !isVersionOf(progress.best?.text ?? null, request.ifVersion);
      if (!request || request.decision === 'undone') log.warn('Ignored a malformed review signal.');
      else if (header.status !== 'awaiting-review' || isStale)
        log.warn('Ignored a review signal for a text that awaits none.');
      else this.take(request);
    });
  }

  /** Gives the decision, or nothing if the run was stopped or extended first. */
  async untilDecided(): Promise<StandingDecision | undefined> {
    await condition(() => this.run.header.status !== 'awaiting-review');
    return this.decision;
  }

  private take(request: DecisionRequest): void {
    const { header, progress, spec } = this.run;
    progress.decisions = (progress.decisions ?? 0) + 1;
    const decision = newDecision(request, progress.decisions, progress.best?.text ?? null) as StandingDecision;
    const { text, edited, failedChecks = [], note } = decision;
    this.decision = decision;
    header.review = reviewOf(decision);
    header.status = 'running';
    if (edited && text !== null) Object.assign(progress, { best: { text, failures: failedChecks }, output: undefined });
    if (decision.decision !== 'sent-back' || note === undefined) return;
    progress.guidance.push(note);
    this.run.spec = { ...spec, maxPasses: progress.next - 1 + passesFor(request, spec.maxPasses) };
  }
}
