import type { BatchHandle } from '../client/handles/batch-handle.js';
import type { RunHandle } from '../client/handles/run-handle.js';
import { isLooselyVerified } from '../client/read/loosely-verified.js';
import { formatCount } from '../core/display/labels.js';
import { InputError } from '../core/errors.js';
import type { RunRecord } from '../core/job/export.js';
import { TRAINING_FORMATS, type TrainingFormat, whyUnfit } from '../report/training.js';
import { say } from './terminal.js';

const LOOSELY_VERIFIED = 'release 1.0 called the answer verified, but it is not the result of its checks.';

/** JSON Lines, a run at a time. Standard error hears how many there were, and why a run gave none. */
export async function* trainingLines(
  job: RunHandle | BatchHandle,
  format: TrainingFormat,
  correctOnly = false,
): AsyncGenerator<string> {
  const record = await job.record();
  if (correctOnly && !('score' in record))
    throw new InputError(
      `${job.id} has no known answers. Run its batch command again with --answer-column, which repeats no call.`,
    );
  const runs: Iterable<RunRecord & { correct?: boolean }> = record.kind === 'run' ? [record] : record.runs;
  const outputKind = await job.outputKind();
  const total = { runs: 0, lines: 0, simulated: 0, wrong: 0 };
  const barren = new Map<string, number>();
  for (const whole of runs) {
    const unfit = whyUnfit(whole) ?? (correctOnly ? whyNotCorrect(whole) : undefined);
    // A document is reviewed whole, so a decision on it binds its sections.
    for (const run of unfit || whole.review?.edited ? [whole] : (whole.sections ?? [whole])) {
      const whyNot = unfit ?? whyUnfit(run) ?? ((await isLooselyVerified(run)) ? LOOSELY_VERIFIED : undefined);
      const { examples, whyNone } = whyNot
        ? { examples: [], whyNone: whyNot }
        : TRAINING_FORMATS[format](run, outputKind);
      for (const example of examples) yield `${JSON.stringify(example)}\n`;
      total.runs++;
      total.lines += examples.length;
      if (run.warnings.some(({ code }) => code === 'simulated')) total.simulated += examples.length;
      if (whole.correct === false) total.wrong += examples.length;
      if (examples.length === 0) barren.set(whyNone, (barren.get(whyNone) ?? 0) + 1);
    }
  }
  say(`${formatCount(total.lines, 'line')} from ${formatCount(total.runs, 'run')}.`);
  if (total.runs === 0) say('No row of this batch has begun.');
  for (const [why, count] of barren) say(`${formatCount(count, 'run')} gave none: ${why}`);
  if (total.wrong > 0)
    say(
      `warning: ${formatCount(total.wrong, 'line')} came from rows that do not match their known answer. --correct-only leaves them out.`,
    );
  if (total.simulated > 0)
    say(`Simulated: a script, and no model, wrote ${formatCount(total.simulated, 'line')}. Do not train on this.`);
}

function whyNotCorrect({ correct, text }: RunRecord & { correct?: boolean }): string | undefined {
  if (correct) return undefined;
  if (text === null) return 'there is no result.';
  return correct === false ? 'the result does not match a known answer.' : 'the row has no known answer.';
}
