import type { Usage } from '../budget/usage.js';
import type { Draft, JudgeRecord, StopReason } from '../job/record.js';
import { mean } from '../statistics/mean.js';

/** One strategy's or arm's result on one task. */
export interface Entry extends Draft {
  /** The strategy's name, or the arm's. */
  strategy: string;
  stopReason: StopReason;
  passes: number;
  words: number;
  /** Includes its first draft, so it is what the strategy would cost alone. */
  usage: Usage;
  /** The name under which the panel ranked it: that of the first strategy with an identical text. */
  judgedAs: string;
  /** Absent if the task has no answer, tests or checks to score by. */
  passed?: boolean;
  /** Present where the task has a rubric. */
  rubricTotal?: number;
}

/** The `output` of one row of a comparison. */
export interface TaskOutcome {
  entries: Entry[];
  /** The number of judges; 0 where code alone scores the task. Identical results need no judge, so `judges` may be empty. */
  seats: number;
  judges: JudgeRecord[];
}

export interface ComparedTask extends TaskOutcome {
  row: number;
  runId: string;
  task: string;
}

/** The share of the judges who put `one` above `other`. Identical texts tie. */
export function preference({ judges }: TaskOutcome, one: Entry, other: Entry): number {
  if (one.judgedAs === other.judgedAs || judges.length === 0) return 0.5;
  return mean(judges.map(({ ranking }) => Number(ranking.indexOf(one.judgedAs) < ranking.indexOf(other.judgedAs))));
}

export function rivalsOf({ entries }: TaskOutcome, entry: Entry): Entry[] {
  return entries.filter((other) => other !== entry);
}

/** Of n results, each judge gives the best n points and the worst 1. Identical texts share their points equally. */
export function bordaPoints(task: TaskOutcome, entry: Entry): number {
  const beaten = rivalsOf(task, entry).reduce((total, other) => total + preference(task, entry, other), 0);
  return Math.round(2 * task.seats * (1 + beaten)) / 2;
}

/** From 0 to 1, against all rivals. A result that passes beats one that fails, whatever the judges think. */
export function winShare(task: TaskOutcome, entry: Entry): number {
  return mean(
    rivalsOf(task, entry).map((other) =>
      entry.passed === other.passed ? preference(task, entry, other) : Number(entry.passed),
    ),
  );
}

export function describeEntry(task: TaskOutcome, entry: Entry): string {
  return [
    entry.passed !== undefined && (entry.passed ? 'passes' : 'fails'),
    task.seats > 0 && `${bordaPoints(task, entry)} points`,
    entry.rubricTotal !== undefined && `rubric ${entry.rubricTotal}`,
    `${entry.words} words`,
  ]
    .filter(Boolean)
    .join(', ');
}
