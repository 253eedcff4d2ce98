import type { Limits } from '../config/providers.js';
import { LONGEST_ACTIVITY_WAIT_MS } from '../core/job/calls.js';

const MINUTE_MS = 60_000;
/** Requests are spaced this much wider than the limit allows, since they do not all travel equally fast. */
const PACING_SLACK = 1.02;
/** How far the pace may catch up after the process was busy, as a share of a minute. */
const CATCH_UP = 0.005;

export interface Pass {
  /** Frees the call's place. `tokens` is what it really used, if that is known. */
  leave(outcome: { tokens?: number; coolDownMs?: number }): void;
}

interface Waiter {
  tokens: number;
  admit(pass: Pass | null): void;
}

/** One provider's rate limits, shared by all the calls of a worker. Calls enter in the order in which they came. */
export class Gate {
  private readonly waiting: Waiter[] = [];
  private recent: { at: number; tokens: number }[] = [];
  private inFlight = 0;
  /** Halved by a rate limit, and raised by about one for each full round of answered calls. */
  private window = Number.POSITIVE_INFINITY;
  private cooledAt = Number.NEGATIVE_INFINITY;
  private coolUntil = 0;
  private nextRequestAt = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly limits: Limits) {}

  get coolingMs(): number {
    return Math.max(0, Math.ceil(this.coolUntil - performance.now()));
  }

  /** Resolves when the call may be sent; null if `signal` aborts first, or the provider asks for a long wait. */
  enter(tokens: number, signal: AbortSignal): Promise<Pass | null> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve(null);
      const giveUp = (): void => {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        resolve(null);
        this.admitDue();
      };
      const waiter: Waiter = {
        tokens,
        admit(pass) {
          signal.removeEventListener('abort', giveUp);
          resolve(pass);
        },
      };
      signal.addEventListener('abort', giveUp, { once: true });
      this.waiting.push(waiter);
      this.admitDue();
    });
  }

  private admitDue(): void {
    clearTimeout(this.timer);
    if (this.coolingMs > LONGEST_ACTIVITY_WAIT_MS) for (const waiter of this.waiting.splice(0)) waiter.admit(null);
    const room = this.limits.maxConcurrent ?? Math.floor(this.window);
    for (let next = this.waiting[0]; next && this.inFlight < room; next = this.waiting[0]) {
      const now = performance.now();
      const dueAt = Math.max(this.coolUntil, this.nextRequestAt, this.tokensFreeAt(next.tokens, now));
      if (dueAt > now) {
        this.timer = setTimeout(() => this.admitDue(), dueAt - now);
        return;
      }
      this.waiting.shift();
      next.admit(this.book(next.tokens, now));
    }
  }

  /** A call larger than the whole limit goes alone, and the provider decides. */
  private tokensFreeAt(tokens: number, now: number): number {
    const { tokensPerMinute } = this.limits;
    if (tokensPerMinute === undefined) return 0;
    this.recent = this.recent.filter(({ at }) => at > now - MINUTE_MS);
    let used = this.recent.reduce((sum, call) => sum + call.tokens, 0);
    let freeAt = 0;
    for (const call of this.recent) {
      if (used + tokens <= tokensPerMinute) break;
      used -= call.tokens;
      freeAt = call.at + MINUTE_MS;
    }
    return freeAt;
  }

  private book(tokens: number, now: number): Pass {
    const { requestsPerMinute, tokensPerMinute } = this.limits;
    const call = { at: now, tokens };
    this.inFlight++;
    if (tokensPerMinute !== undefined) this.recent.push(call);
    if (requestsPerMinute !== undefined) {
      const spacing = (MINUTE_MS / requestsPerMinute) * PACING_SLACK;
      const lateness = now - this.nextRequestAt;
      this.nextRequestAt =
        (lateness < Math.min(spacing / 2, MINUTE_MS * CATCH_UP) ? this.nextRequestAt : now) + spacing;
    }
    return {
      leave: ({ tokens: used, coolDownMs }) => {
        call.tokens = used ?? call.tokens;
        if (coolDownMs === undefined) this.window += 1 / this.window;
        else this.coolDown(coolDownMs, call.at);
        this.inFlight--;
        this.admitDue();
      },
    };
  }

  private coolDown(ms: number, sentAt: number): void {
    const now = performance.now();
    this.coolUntil = Math.max(this.coolUntil, now + ms);
    // The calls of one burst are all refused for the same excess, so only the first of them narrows the window.
    if (sentAt <= this.cooledAt) return;
    this.cooledAt = now;
    this.window = Math.max(1, Math.min(this.window, this.inFlight) / 2);
  }
}
