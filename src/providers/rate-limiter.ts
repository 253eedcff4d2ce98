import type { Limits } from '../config/providers.js';
import { LONGEST_ACTIVITY_WAIT_MS } from '../core/job/calls.js';
import { jobIdOf } from '../core/job/ids.js';

const MINUTE_MS = 60_000;
/** Requests are spaced this much wider than the limit allows, since network delay can bunch them up. */
const PACING_SLACK = 1.02;
/** How far the pace may catch up after the process was busy, as a share of a minute. */
const CATCH_UP = 0.005;
/** Rows take tokens no further ahead of an even pace than this. A minute's all at once would shut out single runs. */
const ROW_BURST_MS = 3000;

export interface Permit {
  release(use: PermitUse): void;
}

export interface PermitUse {
  /** The tokens that the request really used. Default: the estimate that it was admitted with. */
  tokens?: number;
  /** Set if the request was rate limited: no request is admitted for this long. */
  coolDownMs?: number;
}

interface Waiter {
  tokens: number;
  givesWay: boolean;
  job: string;
  isRow: boolean;
  /** Each job has one call in each round. */
  round: number;
  admit(permit: Permit | null): void;
}

/** One provider's rate limits, shared by all the calls of a worker. Jobs take turns, and a job's calls keep their order. */
export class RateLimiter {
  private readonly waiting: Waiter[] = [];
  private recent: { at: number; tokens: number }[] = [];
  private inFlight = 0;
  /** Calls at once, unless `maxConcurrent` is set. A rate limit halves it, and each full round of calls adds about one. */
  private concurrency = Number.POSITIVE_INFINITY;
  private cooledAt = Number.NEGATIVE_INFINITY;
  private coolUntil = 0;
  private nextRequestAt = 0;
  /** That of the call admitted last. */
  private round = 0;
  /** When the rows' tokens so far would have been taken at an even pace. */
  private rowsPacedUntil = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly limits: Limits) {}

  /** What is left of the wait that the provider asked for. */
  get coolDownMs(): number {
    return Math.max(0, Math.ceil(this.coolUntil - performance.now()));
  }

  /**
   * Resolves when the call may be sent; null if `signal` aborts first, or the provider asks for a long wait. A call that
   * `givesWay` waits behind all that do not. `runId` names the run or row that makes the call.
   */
  acquire(tokens: number, signal: AbortSignal, givesWay = false, runId = ''): Promise<Permit | null> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve(null);
      const giveUp = (): void => {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        resolve(null);
        this.admitDue();
      };
      const job = jobIdOf(runId);
      const previous = this.waiting.findLast((other) => other.job === job && other.givesWay === givesWay);
      const waiter: Waiter = {
        tokens,
        givesWay,
        job,
        isRow: job !== runId,
        round: Math.max(previous?.round ?? 0, this.round) + 1,
        admit(permit) {
          signal.removeEventListener('abort', giveUp);
          resolve(permit);
        },
      };
      signal.addEventListener('abort', giveUp, { once: true });
      const lastAhead = this.waiting.findLastIndex((other) =>
        other.givesWay === givesWay ? other.round <= waiter.round : givesWay,
      );
      this.waiting.splice(lastAhead + 1, 0, waiter);
      this.admitDue();
    });
  }

  private admitDue(): void {
    clearTimeout(this.timer);
    if (this.coolDownMs > LONGEST_ACTIVITY_WAIT_MS) for (const waiter of this.waiting.splice(0)) waiter.admit(null);
    const room = this.limits.maxConcurrent ?? Math.floor(this.concurrency);
    for (let next = this.waiting[0]; next && this.inFlight < room; next = this.waiting[0]) {
      const now = performance.now();
      const pacedAt = next.isRow ? this.rowsPacedUntil - ROW_BURST_MS : 0;
      const dueAt = Math.max(this.coolUntil, this.nextRequestAt, pacedAt, this.tokensFreeAt(next.tokens, now));
      if (dueAt > now) {
        this.timer = setTimeout(() => this.admitDue(), dueAt - now);
        return;
      }
      this.waiting.shift();
      this.round = next.round;
      next.admit(this.grant(next, now));
    }
  }

  /** When `tokensPerMinute` has room for `tokens`. A call larger than the whole limit is sent alone. */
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

  private grant({ tokens, isRow }: Waiter, now: number): Permit {
    const { requestsPerMinute, tokensPerMinute } = this.limits;
    const call = { at: now, tokens };
    this.inFlight++;
    if (tokensPerMinute !== undefined) this.recent.push(call);
    const pacedMs = (count: number): number =>
      isRow && tokensPerMinute ? Math.min(1, count / tokensPerMinute) * MINUTE_MS : 0;
    this.rowsPacedUntil = Math.max(this.rowsPacedUntil, now) + pacedMs(tokens);
    if (requestsPerMinute !== undefined) {
      const spacing = (MINUTE_MS / requestsPerMinute) * PACING_SLACK;
      const lateness = now - this.nextRequestAt;
      this.nextRequestAt =
        (lateness < Math.min(spacing / 2, MINUTE_MS * CATCH_UP) ? this.nextRequestAt : now) + spacing;
    }
    return {
      release: ({ tokens: used, coolDownMs }) => {
        call.tokens = used ?? call.tokens;
        this.rowsPacedUntil += pacedMs(call.tokens) - pacedMs(tokens);
        if (coolDownMs === undefined) this.concurrency += 1 / this.concurrency;
        else this.coolDown(coolDownMs, call.at);
        this.inFlight--;
        this.admitDue();
      },
    };
  }

  private coolDown(ms: number, sentAt: number): void {
    const now = performance.now();
    this.coolUntil = Math.max(this.coolUntil, now + ms);
    // The calls of one burst are all refused for the same excess, so only the first of them lowers the concurrency.
    if (sentAt <= this.cooledAt) return;
    this.cooledAt = now;
    this.concurrency = Math.max(1, Math.min(this.concurrency, this.inFlight) / 2);
  }
}
