import { parseDuration } from '../core/text/duration.js';

/** A longer hint is cut to this, and the provider is then asked again. */
const LONGEST_WAIT_MS = 86_400_000;

/** How long a provider asks callers to wait, in milliseconds; null if it does not say. */
export function waitHint(headers: Record<string, string>, body: string, now: number): number | null {
  const text = body.slice(0, 20_000);
  const ms =
    milliseconds(headers['retry-after-ms']) ??
    secondsOrDate(headers['retry-after'] ?? headers['llm_provider-retry-after'], now) ??
    durationIn(text, /retry_?delay\\?"\s{0,5}:\s{0,5}\\?"([\d.a-z]{1,30})/i) ??
    resetOfSpentLimit(headers, now) ??
    durationIn(text, /(?:try again|retry) (?:in|after) ((?:\d{1,9}(?:\.\d{1,12})?(?:ms|[smh])){1,4})\b/i) ??
    durationIn(text, /(?:try again|retry) (?:in|after) (\d{1,9}(?:\.\d{1,12})?) seconds?\b/i);
  return ms === null ? null : Math.min(Math.ceil(ms), LONGEST_WAIT_MS);
}

function milliseconds(value: string | undefined): number | null {
  return value !== undefined && /^\d{1,15}(\.\d+)?$/.test(value.trim()) ? Number(value) : null;
}

function secondsOrDate(value: string | undefined, now: number): number | null {
  if (value === undefined) return null;
  // Date.parse finds a date in almost anything, so it gets only what holds a year and a time of day.
  const date = /\d{4}/.test(value) && /\d\d:\d\d:\d\d/.test(value) ? Date.parse(value) : Number.NaN;
  return parseDuration(value) ?? (Number.isNaN(date) ? null : Math.max(0, date - now));
}

function durationIn(text: string, pattern: RegExp): number | null {
  return parseDuration(pattern.exec(text)?.[1] ?? '');
}

/** Providers send a reset time for every limit, but only an exhausted limit needs a wait. */
function resetOfSpentLimit(headers: Record<string, string>, now: number): number | null {
  const resets = Object.entries(headers).flatMap(([name, value]) => {
    const ms = /ratelimit.*reset/.test(name) ? resetIn(value, now) : null;
    return ms === null ? [] : [{ ms, remaining: headers[name.replace('reset', 'remaining')] }];
  });
  const spent = resets.filter(({ remaining }) => remaining === undefined || Number(remaining) === 0);
  return spent.length > 0 ? Math.max(...spent.map(({ ms }) => ms)) : null;
}

/** Some providers give the moment of the reset, in seconds or milliseconds since 1970, and not the time until it. */
function resetIn(value: string, now: number): number | null {
  if (!/^(\d{10}|\d{13})$/.test(value)) return secondsOrDate(value, now);
  return Math.max(0, Number(value.padEnd(13, '0')) - now);
}
