import type { Command } from '../../config/commands.js';
import type { Header } from '../../core/job/batch.js';
import { assertSameRequest, checkedId, idTaken } from '../../core/job/ids.js';
import type { Warning } from '../../core/job/warnings.js';
import { type RunSpec, settingOf } from '../../core/settings/settings.js';
import { ownQueue } from '../hosting/own-queue.js';
import type { Session } from '../session.js';
import { concurrencyFor, queueFor, type StartOptions, withCommands } from './options.js';
import { assertServable } from './servable.js';

/**
 * Refuses what starting the job would refuse, without a connection to Temporal. A missing key is only a warning, since
 * people forecast a model's cost before they have its key.
 */
export async function assertStartable(
  session: Pick<Session, 'setup' | 'store' | 'hosting'>,
  job: {
    kind: Header['kind'];
    spec: RunSpec;
    fingerprint: Record<string, number>;
    commands: Record<string, Command>;
    warnings: Warning[];
  },
  given: StartOptions,
): Promise<void> {
  const { setup, store } = session;
  const options = withCommands(given, job.commands);
  // It explains why the forecast shows no saving.
  for (const { code, message } of job.warnings)
    if (code === 'no-flex' || code === 'no-batch') setup.log(`warning: ${message}`);
  if (job.kind === 'batch') concurrencyFor(settingOf(job.spec, 'serviceTier'), options);
  const id = checkedId(options.id ?? 'new');
  const existing = options.id === undefined ? null : store.header(id);
  if (existing && existing.kind !== job.kind)
    throw idTaken(`The id ${id} is taken by a ${existing.kind}. Choose another --id.`);
  if (existing) return assertSameRequest(id, existing.fingerprint, job.fingerprint);
  await assertServable(setup, job.spec, queueFor(session, id, options) === ownQueue(id), options, (message) =>
    setup.log(`warning: It cannot start yet. ${message}`),
  );
}
