import { randomBytes } from 'node:crypto';
import { InputError } from '../core/errors.js';
import { assertSameRequest, checkedId, fingerprintOf, slug } from '../core/job/ids.js';
import { newRunHeader, type RunHeader } from '../core/job/record.js';
import type { RunRequest } from '../core/settings/settings.js';
import { saveWorkerSettings } from './hosting.js';
import { assertServable, prepare, queueFor, type StartOptions } from './preparing.js';
import { RunHandle } from './run-handle.js';
import { ownQueue, type Session } from './session.js';

/** Starts a run, or continues the one that has this id and this request. */
export async function startRun(session: Session, given: RunRequest, options: StartOptions): Promise<RunHandle> {
  const { request, spec, warnings } = await prepare(session, given);
  const id = options.id === undefined ? `${slug(spec.task)}-${randomBytes(3).toString('hex')}` : checkedId(options.id);
  const fingerprint = fingerprintOf(request);
  const handle = new RunHandle(session, id);

  let existing = options.id === undefined ? null : await session.find(id);
  if (!existing) {
    const taskQueue = queueFor(session, id, options);
    await assertServable(session, spec, taskQueue === ownQueue(id), options);
    const header: RunHeader = { ...newRunHeader(spec, { id, taskQueue, fingerprint }), warnings };
    const [{ launch }, { serveJob }, { syncJob }] = await Promise.all([
      import('./launch.js'),
      import('./steering.js'),
      import('./sync.js'),
    ]);
    if (await launch(session, header, { spec, header })) {
      await saveWorkerSettings(session, id, options.worker);
      await session.store.open(header, spec);
      await serveJob(session, header, options.detach ?? false);
      return handle;
    }
    existing = await syncJob(session, id);
  }
  if (existing?.kind !== 'run')
    throw new InputError(`The id ${id} is taken by a batch or another workflow. Choose another --id.`);
  assertSameRequest(id, existing.fingerprint, fingerprint);
  if (existing.status === 'completed') return handle;
  await saveWorkerSettings(session, id, options.worker);
  await handle.goOn(existing, {}, options.detach);
  return handle;
}
