import type { Progress } from '../../core/job/record.js';
import { hash } from '../../core/random.js';
import type { Answer } from '../../core/replies/forms.js';
import type { Question } from '../../strategies/strategy.js';
import { format1AnswerKey } from '../format-1/index.js';

export interface AnswerSlot {
  /** From an execution that ended amid this pass. */
  saved?: Answer;
  keep(answer: Answer): void;
}

/** The answers of the current pass. If the run ends within it they are saved, so that it does not pay for them again. */
export class SavedAnswers {
  private answered: { key: () => string; answer: Answer }[] = [];
  private asked: Question[] = [];

  constructor(private readonly progress: Progress) {}

  get all(): Record<string, Answer> {
    return {
      ...this.progress.unfinished,
      ...Object.fromEntries(this.answered.map(({ key, answer }) => [key(), answer])),
    };
  }

  passEnded(): void {
    this.answered = [];
    this.asked = [];
    this.progress.unfinished = {};
  }

  slotFor(question: Question): AnswerSlot {
    const { unfinished, guidance } = this.progress;
    const { role, seat = 0, form, prompt } = question;
    const guidanceCount = guidance.length;
    // Independent samples have the same prompt.
    const repeats = this.asked.filter((earlier) => earlier.prompt === prompt).length;
    this.asked.push(question);
    // Hashing a long prompt takes time, and most runs never need the key.
    const key = (): string => [role, seat, form.name, guidanceCount, hash(prompt), repeats].join('/');
    const keep = (answer: Answer): void => void this.answered.push({ key, answer });
    const keys = Object.keys(unfinished).length > 0 ? [key(), format1AnswerKey(question, guidanceCount)] : [];
    const found = keys.find((one) => one in unfinished);
    if (found === undefined) return { keep };
    const saved = unfinished[found];
    delete unfinished[found];
    return { saved, keep };
  }
}
