import type { Command } from 'commander';
import type { Autoreason } from '../../client/autoreason.js';
import type { BatchHandle } from '../../client/handles/batch-handle.js';
import type { RunHandle } from '../../client/handles/run-handle.js';
import { rowOf } from '../../core/job/sections.js';
import { budgetFlags, type Flags, followingFlags, modelFlags, number, readingFlags } from '../flags.js';
import { assertRunDeliverable } from '../run-output.js';
import { EXIT, printJson, say } from '../terminal.js';
import { withClient } from '../with-client.js';

export function resume(program: Command): void {
  const command = program
    .command('resume')
    .description('go on with an interrupted, paused, parked or failed job, and wait for it')
    .argument('<id>', "a run, a batch, or a batch's row")
    .option('--retry-failed', "try a batch's failed rows again, even while it runs")
    .option('--apply', 'write the patch of a debug run into its folder');
  followingFlags(modelFlags(command)).action((id: string, flags: Flags<{ retryFailed?: boolean; apply?: boolean }>) =>
    withClient(flags, async (client) => {
      const [{ settingsIn }, { follow }] = await Promise.all([import('../request.js'), import('../follow.js')]);
      const options = { ...settingsIn(flags), detach: flags.detach };
      const [batchId = '', row] = (await client.get(id)).id.split('/');
      const isRow = row !== undefined && (await client.session.jobs.find(batchId))?.kind === 'batch';
      const job = await checkedJob(client, isRow ? batchId : id, flags);
      const patching = flags.apply ? await import('../patching.js') : undefined;
      await patching?.assertApplicable(client.session, job.id, flags);
      if (job.kind === 'run') {
        if ((await job.header()).status !== 'completed') await assertRunDeliverable(flags);
        await job.resume(options);
      } else {
        const { retryFailed, overwrite } = flags;
        await job.resume({ ...options, retryFailed, overwrite, rows: row === undefined ? undefined : [rowOf(row)] });
      }
      return follow(job, flags, patching && ((result) => patching.applyResult(client.session, result)));
    }),
  );
}

export function extend(program: Command): void {
  const command = program
    .command('extend')
    .description('add passes or raise the budget, of a finished job too, and wait for it')
    .argument('<id>')
    .option('--passes <n>', 'passes to add (default: 5, if nothing else is raised)', number)
    .option('--max-passes <n>', 'the new cap on passes in all', number)
    .option('--guide <text>', 'guidance for the further passes');
  followingFlags(budgetFlags(command)).action((id: string, flags: Flags<{ passes?: number; guide?: string }>) =>
    withClient(flags, async (client) => {
      const [{ settingsIn }, { follow }] = await Promise.all([import('../request.js'), import('../follow.js')]);
      const job = await checkedJob(client, id, flags);
      const options = { ...settingsIn(flags), passes: flags.passes, guidance: flags.guide, detach: flags.detach };
      if (job.kind === 'run') await assertRunDeliverable(flags);
      await (job.kind === 'run' ? job.extend(options) : job.extend({ ...options, overwrite: flags.overwrite }));
      return follow(job, flags);
    }),
  );
}

export function pause(program: Command): void {
  readingFlags(
    program.command('pause').description('let calls in flight end, and start no more until resume').argument('<id>'),
  ).action((id: string, flags: Flags) =>
    tell(id, flags, (job) => job.pause(), `Paused. Go on with: autoreason resume ${id}`),
  );
}

export function stop(program: Command): void {
  readingFlags(program.command('stop').description('end a job now, and keep its best draft').argument('<id>')).action(
    (id: string, flags: Flags) =>
      tell(id, flags, (job) => job.stop(), `Stopped. Read its result with: autoreason show ${id}`),
  );
}

export function guide(program: Command): void {
  const command = program
    .command('guide')
    .description('add instructions that every later call sees')
    .argument('<id>')
    .argument('<text>');
  readingFlags(command).action((id: string, text: string, flags: Flags) =>
    tell(
      id,
      flags,
      (job) => job.guide(text),
      'Every later call sees the guidance, and the count toward convergence starts again.',
    ),
  );
}

function tell(
  id: string,
  flags: Flags,
  steer: (job: RunHandle | BatchHandle) => Promise<void>,
  done: string,
): Promise<void> {
  return withClient(flags, async (client) => {
    const job = await client.get(id);
    await steer(job);
    say(done);
    if (flags.json) await printJson(await job.current());
    return EXIT.result;
  });
}

/** The job, once it is sure that its result can be written. */
async function checkedJob(client: Autoreason, id: string, { out, config }: Flags): Promise<RunHandle | BatchHandle> {
  const job = await client.get(id);
  if (out === undefined) return job;
  const [{ assertWritable }, { assertRowOutput }] = await Promise.all([
    import('../../files/output/destination.js'),
    import('../../files/output/rows.js'),
  ]);
  if (job.kind === 'run') assertWritable(out, 'file', [config]);
  else {
    assertRowOutput(out, [config, job.inputPath()]);
    job.output.copy = out;
  }
  return job;
}
