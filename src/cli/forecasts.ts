import type { PilotForecast } from '../client/read/pilot-forecast.js';
import type { TierForecast } from '../client/read/pilot-tiers.js';
import type { Forecast } from '../core/budget/forecast.js';
import { ASSUMED_CALL_MS, TIER_WAIT_MS } from '../core/budget/tier-time.js';
import { formatCost, formatCount } from '../core/display/labels.js';
import { SERVICE_TIERS } from '../core/settings/table.js';
import { formatDuration } from '../core/text/duration.js';
import { table } from './terminal.js';

const HOUR_MS = 3_600_000;
const TIER_COLUMNS = ['--service-tier', 'cost', 'likely time', 'at most'];

export function describeForecast(forecast: Forecast): string {
  const rows = (['least', 'likely', 'most'] as const).map((end) => {
    const { passes, calls, inputTokens, outputTokens, cost } = forecast[end];
    return [end, ...[passes, calls, inputTokens, outputTokens].map(String), formatCost(cost)];
  });
  const caveat = 'Token counts are estimates, and re-asks and repairs come on top. Only a budget is a hard cap.';
  return `Forecast for ${forecast.strategy}. Nothing was called.\n${table([['', 'passes', 'calls', 'tokens in', 'tokens out', 'cost'], ...rows])}${describeTiers(forecast)}${caveat}\n`;
}

function describeTiers({ costByTier, timeByTier, waits }: Forecast): string {
  if (!costByTier || !timeByTier) return '';
  const rows = SERVICE_TIERS.map((tier) => {
    const { least, likely, most } = costByTier[tier];
    const range = most ? ` (${formatCost(least)} to ${formatCost(most)})` : '';
    return tierRow(tier, formatCost(likely) + range, timeByTier[tier].likely, timeByTier[tier].most);
  });
  return `\n${table([TIER_COLUMNS, ...rows])}${describeWaits(waits?.perPass, waits?.likely)}\n`;
}

function describePilotTiers({ tiers, waits, callMs }: TierForecast): string {
  const rows = SERVICE_TIERS.map((tier) => {
    const { cost, likelyMs, mostMs } = tiers[tier];
    return tierRow(tier, formatCost(cost), likelyMs, mostMs);
  });
  return table([TIER_COLUMNS, ...rows]) + describeWaits(waits.perPass, Math.round(waits.perRun), callMs);
}

function tierRow(tier: string, cost: string, likelyMs: number, mostMs: number): string[] {
  return [tier, cost, formatDays(likelyMs), formatDays(mostMs)];
}

function describeWaits(perPass: number | undefined, perRun: number | undefined, callMs?: number): string {
  const { flex, batch } = TIER_WAIT_MS;
  const pass = perPass ? `A pass is ${formatCount(perPass, 'wait')} in a row. ` : '';
  const run = perRun ? `A run waits about ${formatCount(perRun, 'time')}. ` : '';
  const call =
    callMs === undefined ? `is assumed to take ${formatDuration(ASSUMED_CALL_MS)}` : `took ${formatDuration(callMs)}`;
  return `${pass}${run}A standard call ${call}. Flex is assumed to add ${flex.likely / 60_000} to ${flex.most / 60_000} minutes to each wait, and each batch to take ${batch.likely / HOUR_MS} to ${batch.most / HOUR_MS} hours. --finish-by sets a deadline.`;
}

function formatDays(ms: number): string {
  return ms < 72 * HOUR_MS ? formatDuration(ms) : `${Math.round(ms / (24 * HOUR_MS))} days`;
}

export function describePilot({ sampled, remaining, calls, tokens, cost, ms, byTier }: PilotForecast): string {
  const price = cost
    ? `${formatCost(cost.likely)} (${formatCost(cost.low)} to ${formatCost(cost.high)})`
    : formatCost(null);
  const finish = new Date(Date.now() + ms).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return [
    `Forecast from ${formatCount(sampled, 'row')} for the other ${remaining}: ${calls} calls · ${tokens} tokens · ${price} · about ${formatDuration(ms)}, to finish at ${finish} if started now.`,
    ...(byTier ? [describePilotTiers(byTier)] : []),
    'The same command without --pilot runs the rest, and keeps this work.',
  ].join('\n');
}
