const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

/** Milliseconds for `90s`, `6m0s` or `1.5h`; a bare number is seconds. Null for anything else. */
export function parseDuration(value: string | number): number | null {
  const text = String(value).trim().toLowerCase();
  if (text === '' || text.length > 40) return null;
  if (/^\d+(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (text.replace(PART, '') !== '') return null;
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(PART)) total += Number(amount) * (UNIT_MS[unit] ?? 0);
  return Math.round(total);
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h${Math.floor((seconds % 3600) / 60)}m`;
}

/** As `parseDuration`, for how far back to look. There a bare number, which would mean seconds, is surely a slip. */
export function parseAge(text: string): number | null {
  return /^[\d.\s]+$/.test(text) ? null : parseDuration(text);
}
