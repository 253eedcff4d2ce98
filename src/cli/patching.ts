import type { Session } from '../client/session.js';
import { applyPatchOf, projectOf } from '../client/start/debugging.js';
import { InputError } from '../core/errors.js';
import type { RunResult } from '../core/job/record.js';
import { isWithheld } from '../core/job/record.js';
import { say } from './terminal.js';

/** Refuses --apply before the job goes on, and so before anything is spent. */
export async function assertApplicable(session: Session, id: string, { detach }: { detach?: boolean }): Promise<void> {
  await projectOf(session, id);
  if (detach) throw new InputError('--apply needs the command to wait. Leave out --detach.');
}

/** What --apply does once a run of `debug` has been waited for. */
export async function applyResult(session: Session, result: RunResult): Promise<void> {
  if (result.status !== 'completed' || isWithheld(result) || !result.text) return;
  const edits = await applyPatchOf(session, result.id, result.text);
  say(`Applied to ${[...edits].map(([name, content]) => (content === null ? `${name} (deleted)` : name)).join(', ')}.`);
}
