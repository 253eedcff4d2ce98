import type { CallRequest } from '../../core/job/calls.js';
import { byteLength } from '../../core/limits.js';
import { hash } from '../../core/random.js';
import { type Answer, type Form, instructionFor, responseSchemaFor } from '../../core/replies/forms.js';
import { modelOf } from '../../core/settings/models.js';
import { quoted, withoutLabels } from '../../core/text/quoting.js';
import type { Question } from '../../strategies/strategy.js';
import type { Caller } from './caller.js';
import type { Parking } from './parking.js';
import type { RunState } from './state.js';

/** Dense text takes about three bytes a token; this leaves room for growth and for change notes. */
const BYTES_PER_REPLY_TOKEN = 2.5;
/** A cut-off reply doubles the cap, but not past this unless the cap began higher. */
const HIGHEST_RAISED_CAP = 65_536;
/** A model that has twice failed to follow the form is held to its schema. */
const CONSTRAIN_FROM_ATTEMPT = 3;

interface Attempt {
  number: number;
  maxTokens: number;
  fault?: string;
}

/** Turns a strategy's question into calls, asking again after each unusable reply. */
export class Asker {
  /** The answers of the current pass. If the run ends within it, they are saved, and not paid for again. */
  private answered: { key: () => string; answer: Answer }[] = [];

  constructor(
    private readonly run: RunState,
    private readonly caller: Caller,
    private readonly parking: Parking,
  ) {}

  get unfinished(): Record<string, Answer> {
    return {
      ...this.run.progress.unfinished,
      ...Object.fromEntries(this.answered.map(({ key, answer }) => [key(), answer])),
    };
  }

  passEnded(): void {
    this.answered = [];
    this.run.progress.unfinished = {};
  }

  async ask(question: Question, onFailure: 'park' | 'null'): Promise<Answer | null> {
    const { unfinished, guidance } = this.run.progress;
    const prefix = `${question.step ?? question.role}/${guidance.length}`;
    // Hashing a long prompt takes time, and most runs never need the key.
    const key = (): string => `${prefix}/${hash(question.prompt)}`;
    const saved = Object.keys(unfinished).length > 0 ? unfinished[key()] : undefined;
    if (saved !== undefined) delete unfinished[key()];
    const answer = saved ?? (await this.askModel(question, onFailure));
    if (answer !== null) this.answered.push({ key, answer });
    return answer;
  }

  private async askModel(question: Question, onFailure: 'park' | 'null'): Promise<Answer | null> {
    const { holds, spec } = this.run;
    const tries = 1 + (question.reasks ?? spec.reasks);
    const firstCap = Math.max(spec.maxTokens, Math.ceil(byteLength(question.asLongAs ?? '') / BYTES_PER_REPLY_TOKEN));
    const attempt: Attempt = { number: 1, maxTokens: firstCap };
    for (let triesLeft = tries; ; attempt.number++) {
      const result = await this.caller.call(() => this.compose(question, attempt));
      if (result.answer !== undefined) {
        holds.mended();
        return result.answer;
      }
      attempt.fault = result.fault;
      if (result.finishReason === 'length') {
        attempt.maxTokens = Math.min(attempt.maxTokens * 2, Math.max(firstCap, HIGHEST_RAISED_CAP));
      }
      if (--triesLeft > 0) continue;
      if (onFailure === 'null') return null;
      await this.parking.park({ cause: 'replies', message: this.complaint(question, attempt) }, holds.releases);
      triesLeft = holds.lastRelease === 'probe' ? 1 : tries;
    }
  }

  private complaint({ role, seat, step = role }: Question, { number, fault }: Attempt): string {
    const model = modelOf(this.run.spec, role, seat);
    return `No usable reply came from ${step} (${model}) by attempt ${number}: ${fault}. Resume to ask again, or name another model with --${role}-model.`;
  }

  private compose(question: Question, { number, maxTokens, fault }: Attempt): Omit<CallRequest, 'number'> {
    const { spec, progress, header, worker, row } = this.run;
    const { role, seat, step = role } = question;
    const form = question.form as Form;
    const model = modelOf(spec, role, seat);
    const wantsSchema = worker.routes[model]?.constrained || number >= CONSTRAIN_FROM_ATTEMPT;
    const constrained = wantsSchema && responseSchemaFor(form, false) !== undefined;
    const closing = [
      progress.guidance.length > 0 &&
        `The user has added this to the task:\n${quoted('guidance', progress.guidance.join('\n\n'))}`,
      fault && `An earlier reply to this could not be used, because ${fault}.`,
      instructionFor(form, constrained),
    ]
      .filter(Boolean)
      .join('\n\n');
    const weighs = role === 'judge' || role === 'evaluator' || role === 'checker';
    const caps = [spec.maxCost, spec.maxTotalTokens, row?.leased.find((part) => part !== 'calls')];
    return {
      sequence: header.sequence,
      pass: progress.next,
      role,
      step,
      attempt: number,
      model,
      prompt: [question.prompt, form.name === 'ballot' ? withoutLabels(closing) : closing].filter(Boolean).join('\n\n'),
      form,
      temperature: weighs ? spec.judgeTemperature : spec.temperature,
      maxTokens,
      constrained,
      capped: caps.some((cap) => cap !== undefined),
      price: Object.hasOwn(spec.prices, model) ? spec.prices[model] : undefined,
    };
  }
}
