// What a cluster's headers count, and no stored record does: rows that Temporal has deleted, and earlier runs of an id.
import type { Charge } from '../core/budget/spend.js';
import { addUsage, NO_USAGE, type Usage } from '../core/budget/usage.js';
import type { Header } from '../core/job/batch.js';
import { jobIdOf } from '../core/job/ids.js';
import { chargeOfRest } from './charges.js';

const useOf = ({ id, startedAt }: Header): string => `${startedAt} ${id}`;

/** `stored` has the header of every stored run, and `listed` those of Temporal's executions. */
export function* missingCharges(listed: Header[], stored: Header[]): Generator<[Header, Charge]> {
  const storedUses = new Set(stored.map(useOf));
  // A job that was started again has several executions, and the last has the usage of all.
  const latest = new Map<string, Header>();
  for (const header of [...stored, ...listed])
    if (header.usage.calls > (latest.get(useOf(header))?.usage.calls ?? -1)) latest.set(useOf(header), header);

  const ofRows = new Map<string, Usage>();
  for (const { id, kind, usage } of latest.values())
    if (kind === 'run' && jobIdOf(id) !== id)
      ofRows.set(jobIdOf(id), addUsage(ofRows.get(jobIdOf(id)) ?? NO_USAGE, usage));

  for (const [use, header] of latest) {
    if (storedUses.has(use)) continue;
    const counted = header.kind === 'batch' ? ofRows.get(header.id) : undefined;
    for (const charge of chargeOfRest(header.usage, counted ?? NO_USAGE, header.updatedAt)) yield [header, charge];
  }
}
