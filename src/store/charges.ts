// Reads from a run's folder what each of its calls cost, and when.
import type { Charge } from '../core/budget/spend.js';
import { minus, NOTHING, type Usage } from '../core/budget/usage.js';
import { type Checkpoint, isFinished } from '../core/job/record.js';
import { readCallLabels, readCheckpoint, storedSequences } from './job-values.js';
import type { CallLabel } from './log/entries.js';
import { readLog } from './log/reader.js';
import type { StoredRun } from './stored-runs.js';

interface Circumstances {
  /** Answered calls that the folder may lack. */
  fetched?: CallLabel[];
  /** No worker serves the run, so no answer will come. */
  isOrphaned: boolean;
}

export function chargesOf(run: StoredRun, { fetched = [], isOrphaned }: Circumstances): Charge[] {
  const labels = readCallLabels(run.folder);
  for (const label of fetched) labels.set(label.number, label);
  const answered = answeredCharges(run, [...labels.values()]);
  return [
    ...answered,
    ...unstoredCharges(run, answered),
    ...sentCharges(run, labels, isOrphaned),
    ...unloggedLosses(run),
  ];
}

/** Release 1.0 gave a call no time. The nearest in its record is that of the checkpoint which lists it. */
function answeredCharges({ folder, updatedAt }: StoredRun, labels: CallLabel[]): Charge[] {
  const checkpoints = labels.every(({ at }) => at) ? [] : checkpointsAmong(folder, storedSequences(folder));
  const listedAt = new Map(checkpoints.flatMap(({ calls, header }) => calls.map((call) => [call, header.updatedAt])));
  return labels.map(({ number, model, cost, at }) => ({
    state: 'answered',
    calls: 1,
    cost,
    model,
    at: at ?? listedAt.get(number) ?? updatedAt,
    isTimeEstimated: !at,
  }));
}

/** Calls that only the header still counts, as after damage to the log or the end of Temporal's retention. */
function unstoredCharges({ header, updatedAt }: StoredRun, answered: Charge[]): Charge[] {
  const cost = answered.reduce((sum, one) => sum + (one.cost ?? 0), 0);
  return header ? chargeOfRest(header.usage, { calls: answered.length, cost }, updatedAt) : [];
}

/** One charge for what `whole` has beyond `counted`, or none. Its model is unknown. */
export function chargeOfRest(whole: Usage, counted: Pick<Usage, 'calls' | 'cost'>, at: string): Charge[] {
  if (whole.calls <= counted.calls) return [];
  const cost = whole.cost === null ? null : whole.cost - (counted.cost ?? 0);
  return [{ state: 'answered', calls: whole.calls - counted.calls, cost, at, isTimeEstimated: true }];
}

function sentCharges(run: StoredRun, answered: Map<number, CallLabel>, isOrphaned: boolean): Charge[] {
  const { folder, header, updatedAt } = run;
  const unanswered = [...readLog(folder).sent().values()].filter(({ number }) => !answered.has(number));
  // An open run's header says how many calls it has lost but not which, so the earliest are taken.
  const lost = header && isFinished(header.status) ? unanswered.length : header?.usage.lost?.calls;
  return unanswered.map(({ model, reserve, at, isBatched }, index) => ({
    state: index < (lost ?? 0) || (isOrphaned && !isBatched) ? 'lost' : 'pending',
    calls: 1,
    // The reserve of a call with no price has a cost of 0.
    cost: reserve.cost || null,
    model,
    at: at ?? updatedAt,
    isTimeEstimated: !at,
  }));
}

/** Neither release 1.0 nor a cluster's client logs what was sent. Their checkpoints have the running sum of the losses. */
function unloggedLosses({ folder, header }: StoredRun): Charge[] {
  if (!header?.usage.lost) return [];
  const log = readLog(folder);
  const logged = new Set(log.sent().size > 0 ? log.numbers('checkpoint') : []);
  const sequences = storedSequences(folder).filter((sequence) => !logged.has(sequence));
  const headers = checkpointsAmong(folder, sequences).map((checkpoint) => checkpoint.header);
  return headers.flatMap(({ usage, updatedAt }, index): Charge[] => {
    const { calls, cost } = minus(usage.lost ?? NOTHING, headers[index - 1]?.usage.lost ?? NOTHING);
    return calls > 0 ? [{ state: 'lost', calls, cost: cost || null, at: updatedAt, isTimeEstimated: true }] : [];
  });
}

function checkpointsAmong(folder: string, sequences: number[]): Checkpoint[] {
  return sequences.flatMap((sequence) => readCheckpoint<Checkpoint>(folder, sequence) ?? []);
}
