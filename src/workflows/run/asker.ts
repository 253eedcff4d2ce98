import { replyCap, reserveFor } from '../../core/budget/sizing.js';
import type { CallRequest } from '../../core/job/calls.js';
import { type Answer, type Form, responseSchemaFor } from '../../core/replies/forms.js';
import { instructionFor } from '../../core/replies/instructions.js';
import { withArm } from '../../core/settings/arms.js';
import { fallbacksOf, modelOf, reasoningEffortOf } from '../../core/settings/models.js';
import { quoted, withoutLabels } from '../../core/text/quoting.js';
import { phrase } from '../../strategies/shared/prompting.js';
import type { Question } from '../../strategies/strategy.js';
import type { Caller } from './caller.js';
import type { Fallbacks } from './fallbacks.js';
import type { Parking } from './parking.js';
import type { SavedAnswers } from './saved-answers.js';
import { type RunState, sizingOf } from './state.js';

interface Attempt {
  number: number;
  /** How many replies have reached their cap. */
  cutOffs: number;
  fault?: string;
  /** The models that have refused the question's content. */
  declined: Set<string>;
  /** The model that was last asked. */
  model?: string;
}

/** Turns a strategy's question into calls, asking again after each unusable reply. */
export class Asker {
  constructor(
    private readonly run: RunState,
    private readonly caller: Caller,
    private readonly parking: Parking,
    private readonly answers: SavedAnswers,
    private readonly fallbacks: Fallbacks,
  ) {}

  async ask(question: Question, onFailure: 'park' | 'null'): Promise<Answer | null> {
    const slot = this.answers.slotFor(question);
    const answer = slot.saved ?? (await this.askModel(question, onFailure));
    if (answer !== null) slot.keep(answer);
    return answer;
  }

  /** At worst every reply is cut off, and each piece of guidance is as long as it may be. */
  async tokenReserves(question: Question): Promise<number[]> {
    const { legacy, progress } = this.run;
    if (legacy) return legacy.tokenReserves(question, this.run.spec, progress.guidance.length);
    await this.parking.untilReady();
    const spec = withArm(this.run.spec, question.arm);
    const sizing = sizingOf(this.run);
    const prompt = question.prompt + instructionFor(spec.prompts, question.form as Form, false);
    const added = sizing.closingBytes + progress.guidance.length * sizing.guidanceBytes;
    return Array.from({ length: 1 + (question.reasks ?? spec.reasks) }, (_, cutOffs) => {
      const maxTokens = replyCap(sizing, spec.maxTokens, question.asLongAs, cutOffs);
      return reserveFor(sizing, { prompt, maxTokens }).tokens + added;
    });
  }

  private async askModel(question: Question, onFailure: 'park' | 'null'): Promise<Answer | null> {
    const { suspension, spec } = this.run;
    const tries = 1 + (question.reasks ?? spec.reasks);
    const attempt: Attempt = { number: 1, cutOffs: 0, declined: new Set() };
    for (let triesLeft = tries; ; attempt.number++) {
      const result = await this.caller.call(question, () => this.compose(question, attempt), attempt.declined);
      if (result.answer !== undefined) {
        suspension.resetProbes();
        return result.answer;
      }
      attempt.fault = result.fault;
      if (result.finishReason === 'length') attempt.cutOffs++;
      if (--triesLeft > 0) continue;
      if (onFailure === 'null') return null;
      await this.parking.park(
        { cause: 'replies', message: this.describeFailure(question, attempt) },
        suspension.releases,
      );
      triesLeft = suspension.lastRelease === 'probe' ? 1 : tries;
    }
  }

  private describeFailure({ role, step = role }: Question, { number, fault, model }: Attempt): string {
    return `No usable reply came from ${step} (${model}) by attempt ${number}: ${fault}. Resume to ask again, or name another model with --${role}-model.`;
  }

  private compose(question: Question, attempt: Attempt): Omit<CallRequest, 'number'> {
    const { number, cutOffs, fault, declined } = attempt;
    const { progress, header, worker, row } = this.run;
    const spec = withArm(this.run.spec, question.arm);
    const { role, seat, step = role } = question;
    const form = question.form as Form;
    const sizing = sizingOf(this.run);
    const { model, hasFallback } = this.fallbacks.choose(modelOf(spec, role, seat), fallbacksOf(spec), declined);
    attempt.model = model;
    const wantsSchema = worker.routes[model]?.constrained || number >= sizing.constrainFromAttempt;
    const constrained = wantsSchema && responseSchemaFor(form, false) !== undefined;
    const closing = [
      progress.guidance.length > 0 &&
        phrase(spec, 'reply.guidance', { guidance: quoted('guidance', progress.guidance.join('\n\n')) }),
      fault && phrase(spec, 'reply.fault', { fault }),
      instructionFor(spec.prompts, form, constrained),
    ]
      .filter(Boolean)
      .join('\n\n');
    const isJudging = role === 'judge' || role === 'evaluator' || role === 'checker';
    const caps = [spec.maxCost, spec.maxTotalTokens, spec.sameTokens, row?.leased.find((part) => part !== 'calls')];
    return {
      sequence: header.sequence,
      pass: progress.next,
      role,
      step,
      attempt: number,
      model,
      hasFallback,
      reasoningEffort: reasoningEffortOf(spec, role),
      prompt: [question.prompt, form.name === 'ballot' ? withoutLabels(closing) : closing].filter(Boolean).join('\n\n'),
      form,
      temperature: isJudging ? spec.judgeTemperature : spec.temperature,
      maxTokens: replyCap(sizing, spec.maxTokens, question.asLongAs, cutOffs),
      constrained,
      capped: caps.some((cap) => cap !== undefined),
      price: Object.hasOwn(spec.prices, model) ? spec.prices[model] : undefined,
    };
  }
}
