// Adds up calls into the report of `spend`.

export const SPEND_GROUPINGS = ['model', 'tag', 'day', 'job'] as const;
export type SpendGrouping = (typeof SPEND_GROUPINGS)[number];

/** One call, or several of which a record has only the sum. */
export interface Charge {
  /** `pending` is sent by a run that may still get the answer. */
  state: 'answered' | 'lost' | 'pending';
  calls: number;
  /** US dollars; null if unknown. For a call with no answer, the most that it can cost. */
  cost: number | null;
  model?: string;
  /** ISO 8601. */
  at: string;
  /** The call has no time of its own, so `at` is that of a checkpoint. */
  isTimeEstimated?: boolean;
}

export interface ChargedJob {
  id: string;
  tags?: Record<string, string>;
}

/** Calls with no answer, which a provider may bill. They are no part of `calls` and `cost`. */
interface Unanswered {
  calls: number;
  /** The sum of their reserves, in US dollars. Null if one of them has no price. */
  maxCost: number | null;
}

/** The optional fields say what is unknown, and are absent if there is nothing to say. */
export interface SpendTotal {
  /** Answered calls. */
  calls: number;
  /** US dollars. Null if any of the calls has no price, or no reported usage. */
  cost: number | null;
  /** Where `cost` is null: the cost of the calls that have one. */
  knownCost?: number;
  /** Where `cost` is null: how many calls have none. */
  unpricedCalls?: number;
  /** Lost in flight. */
  lost?: Unanswered;
  /** Sent by an open job, which may still get the answers. */
  pending?: Unanswered;
  /** How many calls, answered or not, have no time of their own and are dated by a checkpoint. */
  estimatedTimes?: number;
}

export interface SpendGroup extends SpendTotal {
  /** A model, `KEY=VALUE`, a local date as `YYYY-MM-DD` or a job's id; or `(untagged)` or `(unknown)`. */
  key: string;
}

export interface SpendReport {
  total: SpendTotal;
  /** Days are in order, and other groups the costliest first. A call counts in the group of each of its job's tags. */
  groups: SpendGroup[];
}

export class SpendTally {
  private readonly total: SpendTotal = { calls: 0, cost: 0 };
  private readonly groups = new Map<string, SpendGroup>();

  constructor(private readonly by: SpendGrouping) {}

  add(job: ChargedJob, charge: Charge): void {
    addCharge(this.total, charge);
    for (const key of keysOf(this.by, job, charge)) {
      const group = this.groups.get(key) ?? { key, calls: 0, cost: 0 };
      this.groups.set(key, group);
      addCharge(group, charge);
    }
  }

  report(): SpendReport {
    const groups = [...this.groups.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
    if (this.by !== 'day') groups.sort((a, b) => knownCostOf(b) - knownCostOf(a));
    return { total: this.total, groups };
  }
}

function keysOf(by: SpendGrouping, { id, tags = {} }: ChargedJob, { model, at }: Charge): string[] {
  switch (by) {
    case 'model':
      return [model ?? '(unknown)'];
    case 'day':
      return [localDate(new Date(at))];
    case 'job':
      return [id];
    case 'tag': {
      const pairs = Object.entries(tags).map(([key, value]) => `${key}=${value}`);
      return pairs.length > 0 ? pairs : ['(untagged)'];
    }
  }
}

function localDate(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function addCharge(total: SpendTotal, { state, calls, cost, isTimeEstimated }: Charge): void {
  if (isTimeEstimated) total.estimatedTimes = (total.estimatedTimes ?? 0) + calls;
  if (state !== 'answered') {
    const before = total[state] ?? { calls: 0, maxCost: 0 };
    const maxCost = before.maxCost === null || cost === null ? null : sum(before.maxCost, cost);
    total[state] = { calls: before.calls + calls, maxCost };
    return;
  }
  total.calls += calls;
  const knownCost = sum(knownCostOf(total), cost ?? 0);
  const unpricedCalls = (total.unpricedCalls ?? 0) + (cost === null ? calls : 0);
  Object.assign(total, unpricedCalls > 0 ? { cost: null, knownCost, unpricedCalls } : { cost: knownCost });
}

function knownCostOf({ cost, knownCost = 0 }: SpendTotal): number {
  return cost ?? knownCost;
}

/** Rounded as a job's usage is, so that the two agree. */
function sum(a: number, b: number): number {
  return Math.round((a + b) * 1e10) / 1e10;
}
