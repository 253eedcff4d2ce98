import type { Score } from '../job/export.js';
// Words for people to read. Nothing may parse them or steer by them, so they can change while runs are open.

import { totalTokens, type Usage } from '../budget/usage.js';
import { endedRows, type RowCounts } from '../job/batch.js';
import type { CallRequest } from '../job/calls.js';
import type { PassSummary } from '../job/record.js';

export function callTitle({ pass, step, attempt }: Pick<CallRequest, 'pass' | 'step' | 'attempt'>): string {
  return `pass ${pass} · ${step} · attempt ${attempt}`;
}

export function describePass({ winner, scores, total, partial, byDisqualification, outcome }: PassSummary): string {
  const points = Object.entries(scores ?? {}).map(([name, score]) => `${name} ${score}`);
  const remarks = [points.join(', '), partial && 'partial panel', byDisqualification && 'by disqualification'];
  const lead = winner ? `${winner} wins` : total === undefined ? (outcome ?? 'revised') : `scores ${total}`;
  const aside = remarks.filter(Boolean).join('; ');
  return aside ? `${lead} (${aside})` : lead;
}

export function formatCount(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function formatPercent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function formatCost(cost: number | null): string {
  if (cost === null) return 'cost unknown';
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}

export function formatUsage(usage: Usage): string {
  const tokens = usage.inputTokens === null ? 'tokens unknown' : `${totalTokens(usage)} tokens`;
  const lost = usage.lost ? ` (and ${usage.lost.calls} lost in flight)` : '';
  return `${formatCount(usage.calls, 'call')}${lost} · ${tokens} · ${formatCost(usage.cost)}${formatLostCost(usage)}`;
}

/** What follows a cost, where lost calls may have added to it. */
export function formatLostCost({ cost, lost }: Usage): string {
  return cost !== null && lost?.cost ? ` (and up to ${formatCost(lost.cost)} lost)` : '';
}

/** Rows that are cut short are named only if there are some. */
export function formatRows(rows: RowCounts): string {
  const cutShort = rows.cutShort ? ` · ${rows.cutShort} cut short` : '';
  return `${rows.succeeded} of ${rows.total} rows succeeded${cutShort} · ${rows.failed} failed · ${rows.total - endedRows(rows)} not ended`;
}

export function describeScore({ correct, marked, undecided }: Score): string {
  const doubt =
    undecided > 0 ? ` ${undecided} of the wrong ones could not be read, and have the warning answer-undecided.` : '';
  return `${correct} of ${marked} match their known answer.${doubt}`;
}
