import { join } from 'node:path';
import { type Command, Option } from 'commander';
import type { BatchHandle } from '../../client/handles/batch-handle.js';
import type { RunHandle } from '../../client/handles/run-handle.js';
import { formatCount } from '../../core/display/labels.js';
import { InputError } from '../../core/errors.js';
import type { RunRecord } from '../../core/job/export.js';
import type { Chunks } from '../../files/atomic.js';
import { TRAINING_FORMATS, type TrainingFormat } from '../../report/training.js';
import { concludeApplied } from '../applied.js';
import { type Flags, readingFlags } from '../flags.js';
import { concludeMissing } from '../missing-rows.js';
import { print, say } from '../terminal.js';
import { withClient } from '../with-client.js';

const MISSING_CALLS_NAMED = 10;

export function exportJob(program: Command): void {
  readingFlags(
    program
      .command('export')
      .description('write every call, prompt, reply, ballot and cost as JSON, or training data, or a patch')
      .argument('<id>'),
  )
    .addOption(
      new Option(
        '--format <format>',
        'the audit record, JSON Lines of verified traces or of judged pairs, or the accepted changes for git apply',
      )
        .choices(['audit', ...Object.keys(TRAINING_FORMATS), 'patch'])
        .default('audit'),
    )
    .option('--correct-only', 'of training data: only the rows that match their known answer')
    .option('--out <file>', 'write here')
    .action((id: string, flags: Flags<{ format: 'audit' | 'patch' | TrainingFormat; correctOnly?: boolean }>) =>
      withClient(flags, async (client) => {
        if (flags.correctOnly && (flags.format === 'audit' || flags.format === 'patch'))
          throw new InputError(
            `--correct-only is for training data. Add --format ${Object.keys(TRAINING_FORMATS).join(', or ')}.`,
          );
        const [job, { trainingLines }] = await Promise.all([client.get(id), import('../training-lines.js')]);
        if (flags.format === 'patch') {
          const patch = await job.patch();
          await putOut(
            [patch.bytes],
            flags,
            patch.written.map((name) => join(patch.folder, name)),
          );
          return concludeApplied(patch, 'The patch changes');
        }
        await putOut(
          flags.format === 'audit' ? auditJson(job) : trainingLines(job, flags.format, flags.correctOnly),
          flags,
          job.kind === 'batch' && flags.out !== undefined ? await job.inputFiles() : [],
        );
        return concludeMissing(await job.current());
      }),
    );
}

/** To --out, which may be none of `inputs`, or else to standard output. */
async function putOut(chunks: Chunks, { out, config }: Flags, inputs: string[]): Promise<void> {
  if (out === undefined) {
    for await (const chunk of chunks) await print(chunk);
    return;
  }
  const [{ assertWritable }, { writeStreamed }] = await Promise.all([
    import('../../files/output/destination.js'),
    import('../../files/output/streamed.js'),
  ]);
  assertWritable(out, 'file', [config, ...inputs]);
  await writeStreamed(out, chunks);
}

/** One JSON value. A batch's is written a run at a time, since it may be larger than any string. */
async function* auditJson(job: RunHandle | BatchHandle): AsyncGenerator<string> {
  if (job.kind === 'run') {
    const record = await job.record();
    yield `${JSON.stringify(record, null, 2)}\n`;
    return warnOfMissing(missingFrom(record));
  }
  const { runs, ...batch } = await job.record();
  const missing = batch.otherRuns?.flatMap(missingFrom) ?? [];
  yield `${JSON.stringify(batch).slice(0, -1)},"runs":[`;
  let separator = '\n';
  for (const run of runs) {
    yield separator + JSON.stringify(run);
    separator = ',\n';
    missing.push(...missingFrom(run));
  }
  yield '\n]}\n';
  warnOfMissing(missing);
}

function missingFrom({
  id,
  missingCalls = [],
  sections = [],
}: Pick<RunRecord, 'id' | 'missingCalls' | 'sections'>): string[] {
  return [...missingCalls.map(({ number }) => `${id} call ${number}`), ...sections.flatMap(missingFrom)];
}

function warnOfMissing(calls: string[]): void {
  if (calls.length === 0) return;
  const named = calls.slice(0, MISSING_CALLS_NAMED).join(', ') + (calls.length > MISSING_CALLS_NAMED ? ', …' : '');
  say(
    `warning: The export lacks the answer to ${formatCount(calls.length, 'call')} that may have been paid for: ${named}. "missingCalls" lists each, and says why.`,
  );
}
