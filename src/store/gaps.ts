import type { Checkpoint } from '../core/job/record.js';
import { hasSpec, readCheckpoint, storedSequences } from './job-values.js';
import type { RunStore } from './store.js';

/** What a job's header and checkpoints name and its folder lacks, as after a full disk or damage. */
export interface Gaps {
  spec: boolean;
  sequences: Set<number>;
  /** Without those that only a missing checkpoint lists. */
  calls: Set<number>;
}

/** Null if there are none. */
export function gapsOf(store: RunStore, id: string): Gaps | null {
  const header = store.header(id);
  if (!header) return null;
  const folder = store.folderOf(id);
  const gaps: Gaps = { spec: !hasSpec(folder), sequences: new Set(), calls: new Set() };
  const logged = store.loggedCalls(id);
  const all = (): number[] => Array.from({ length: header.sequence }, (_, index) => index + 1);
  for (const sequence of header.kind === 'run' ? all() : storedSequences(folder)) {
    const checkpoint = readCheckpoint<Checkpoint>(folder, sequence);
    if (!checkpoint) gaps.sequences.add(sequence);
    for (const number of checkpoint?.calls ?? []) if (!logged.has(number)) gaps.calls.add(number);
  }
  return gaps.spec || gaps.sequences.size + gaps.calls.size > 0 ? gaps : null;
}
