import { InputError } from '../../core/errors.js';
import { RowStates } from '../../store/row-states.js';
import type { Session } from '../session.js';
import type { BatchHandle } from './batch-handle.js';
import { runIdOfRow } from './row-names.js';
import type { RunHandle } from './run-handle.js';

/** The handle of a run, a batch or a row. */
export async function handleOf(session: Session, name: string): Promise<RunHandle | BatchHandle> {
  const id = await runIdOf(session, name);
  const header = await session.jobs.require(id);
  if (header.kind === 'run') return new (await import('./run-handle.js')).RunHandle(session, id);
  if (header.bySection === 'document') return new (await import('./document-handle.js')).DocumentHandle(session, id);
  return new (await import('./batch-handle.js')).BatchHandle(session, id);
}

/** The id under which a job or a row is recorded. A row that is refined by section is joined first. */
export async function runIdOf({ jobs, store }: Session, name: string): Promise<string> {
  const batch = await jobs.batchOf(name);
  if (!batch) return name;
  const batchId = batch.id;
  const row = name.slice(batchId.length + 1);
  const isRunId = /^\d+(\.\d+)?$/.test(row) && (await jobs.find(name)) !== null;
  const id = isRunId ? name : await runIdOfRow(store, batchId, row);
  if (id === undefined) {
    throw new InputError(
      `${batchId} has no row "${row}". Give a row's number, its id or its file's path; for an id that is a number, write ${batchId}/id:NUMBER.`,
      { code: 'not-found' },
    );
  }
  const key = Number(id.slice(batchId.length + 1));
  if (batch.bySection && Number.isInteger(key)) {
    await jobs.syncRow(new RowStates(store, batch), key);
    if (!store.header(id) && store.header(`${id}.1`))
      throw new InputError(`The sections of ${name} have not all ended. Name one of them, such as ${id}.1.`);
  }
  return id;
}
