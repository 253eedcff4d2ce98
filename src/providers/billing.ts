import type { Refusal } from './model.js';

/** A gateway gave up waiting, and the model behind it may have gone on. */
const TIMED_OUT = [504, 524, 598, 599];
/** At once, these mean that the request got nowhere. Later, they may mean that a gateway lost the model's answer. */
const BROKEN_OFF = [408, 499, 502, 520];
const AT_ONCE_MS = 1000;

/** Whether a provider may bill a request that it answered with no reply, after `ms`. */
export function mayBeBilled({ status, afterWork }: Refusal, ms: number): boolean {
  if (afterWork || TIMED_OUT.includes(status)) return true;
  return ms > AT_ONCE_MS && (status < 300 || BROKEN_OFF.includes(status));
}

export function isTimeOut(status: number): boolean {
  return TIMED_OUT.includes(status) || status === 408;
}
