import { randomBytes } from 'node:crypto';
import { assertSameRequest, checkedId, fingerprintOf, idTaken, slug } from '../../core/job/ids.js';
import { newRunHeader, type RunHeader } from '../../core/job/record.js';
import { type TypedRequest, withJsonSchema } from '../../core/job/typed-result.js';
import type { RunRequest } from '../../core/settings/settings.js';
import { RunHandle } from '../handles/run-handle.js';
import { TypedRunHandle } from '../handles/typed-run-handle.js';
import { ownQueue } from '../hosting/own-queue.js';
import { saveWorkerSettings } from '../hosting/worker-settings.js';
import type { Session } from '../session.js';
import { assertOptions, queueFor, type StartOptions, withCommands } from './options.js';
import { type Prepared, prepare } from './prepare.js';
import { assertServable } from './servable.js';

/** Starts a run, or continues the one that has this id and this request. */
export async function startRun(
  session: Session,
  given: RunRequest,
  asked: StartOptions,
  handleOf = (id: string): RunHandle => new RunHandle(session, id),
): Promise<RunHandle> {
  const { setup, store, connection, jobs } = session;
  assertOptions(asked, given, 'The run');
  const prepared = await prepare(setup, given);
  const { request, spec, warnings, tags } = prepared;
  const options = withCommands(asked, prepared.commands);
  const id = options.id === undefined ? `${slug(spec.task)}-${randomBytes(3).toString('hex')}` : checkedId(options.id);
  if (spec.bySection) return startDocument(session, id, prepared, options);
  const fingerprint = fingerprintOf(request);
  const handle = handleOf(id);

  let existing = options.id === undefined ? null : await jobs.find(id);
  if (!existing) {
    const taskQueue = queueFor(session, id, options);
    await assertServable(setup, spec, taskQueue === ownQueue(id), options);
    const header: RunHeader = { ...newRunHeader(spec, { id, taskQueue, fingerprint, tags }), warnings };
    const [{ launch, ensureWorker }, { syncJob }] = await Promise.all([
      import('../steer/launch.js'),
      import('../hosting/sync.js'),
    ]);
    options.signal?.throwIfAborted();
    if (await launch(session, header, { spec, header })) {
      await saveWorkerSettings(setup, store, id, options.worker);
      await store.open(header, spec);
      await ensureWorker(session, header, options.detach ?? false);
      return handle;
    }
    existing = await syncJob(connection, store, id);
  }
  if (existing?.kind === 'batch' && existing.bySection === 'document')
    assertSameRequest(id, existing.fingerprint, fingerprint);
  if (existing?.kind !== 'run')
    throw idTaken(`The id ${id} is taken by a batch or another workflow. Choose another --id.`);
  assertSameRequest(id, existing.fingerprint, fingerprint);
  if (existing.status === 'completed') return handle;
  await saveWorkerSettings(setup, store, id, options.worker);
  await handle.continueWith(existing, {}, options.detach);
  return handle;
}

export function startTypedRun(session: Session, given: TypedRequest<unknown>, asked: StartOptions): Promise<RunHandle> {
  return startRun(session, withJsonSchema(given), asked, (id) => new TypedRunHandle(session, id, given.schema));
}

async function startDocument(
  session: Session,
  id: string,
  prepared: Prepared,
  options: StartOptions,
): Promise<RunHandle> {
  const [{ planDocument }, { startPlanned }, { DocumentHandle }] = await Promise.all([
    import('./document-plan.js'),
    import('./start-batch.js'),
    import('../handles/document-handle.js'),
  ]);
  const plan = await planDocument(session.setup, id, prepared);
  const existing = await session.jobs.find(id);
  if (existing?.kind === 'batch' && existing.status === 'completed') {
    assertSameRequest(id, existing.fingerprint, plan.fingerprint);
    const handle = new DocumentHandle(session, id);
    if ((await handle.header()).status === 'completed' && handle.isJoined(existing)) return handle;
  }
  return new DocumentHandle(session, id, await startPlanned(session, plan, { ...options, retryFailed: true }));
}
