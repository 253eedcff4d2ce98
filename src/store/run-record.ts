import type { RunRecord } from '../core/job/export.js';
import { type Checkpoint, FORMAT, type RunHeader, type RunResult, resultOf } from '../core/job/record.js';
import type { RunStore } from './store.js';

export function storedResult(store: RunStore, header: RunHeader): RunResult {
  return resultOf({ text: null, ...(header.sequence > 0 && store.checkpoint<Checkpoint>(header)), header });
}

export function runRecord(store: RunStore, header: RunHeader): RunRecord {
  const checkpoints = store.checkpoints(header);
  const last = checkpoints.at(-1);
  const passes = checkpoints.flatMap(({ pass, text }) => (pass ? [{ ...pass, text }] : []));
  return {
    format: FORMAT,
    kind: 'run',
    ...resultOf({ text: null, ...last, header }),
    startedAt: header.startedAt,
    updatedAt: header.updatedAt,
    spec: store.spec(header.id),
    passes,
    evaluation: last?.evaluation,
    events: checkpoints.flatMap(({ events }) => events),
    calls: store.calls(header.id, checkpoints),
  };
}
