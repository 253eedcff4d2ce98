import type { RunRecord } from '../core/job/export.js';
import { FORMAT, type RunHeader, resultOf } from '../core/job/record.js';
import type { Session } from './session.js';

export type { RunRecord };

export function runRecord({ store }: Session, header: RunHeader): RunRecord {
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
