import { hash } from '../random.js';
import type { BatchHeader } from './batch.js';

/** One below Temporal's default of 3, which single runs and the batches' own workflows have. */
const ROW_PRIORITY = 4;

/**
 * The place in a task queue of a row's tasks and activities: behind single runs, and in turn with other batches' rows.
 * A document's sections rank as a single run. A server that has neither feature ignores both keys.
 */
export function rowPriority({ id, bySection }: BatchHeader): { priorityKey?: number; fairnessKey: string } {
  // A fairness key may have 64 bytes, and an id 100 letters.
  return { priorityKey: bySection === 'document' ? undefined : ROW_PRIORITY, fairnessKey: String(hash(id)) };
}
