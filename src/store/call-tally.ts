import { addUsage, NO_USAGE, type Usage } from '../core/budget/usage.js';
import { type CallUse, followCalls } from './job-values.js';

/** Adds up a run's call log. Each reading takes in only what has been appended since the last. */
export class CallTally {
  private usage = NO_USAGE;
  private readonly newCalls: () => CallUse[];
  private readonly counted = new Set<number>();

  constructor(folder: string) {
    this.newCalls = followCalls(folder);
  }

  read(): Usage {
    for (const { number, usage, cost } of this.newCalls()) {
      if (this.counted.has(number)) continue;
      this.counted.add(number);
      const { inputTokens = null, outputTokens = null, cachedTokens, reasoningTokens } = usage ?? {};
      const used = { calls: 1, inputTokens, outputTokens, cachedTokens, reasoningTokens, cost };
      this.usage = addUsage(this.usage, used);
    }
    return this.usage;
  }

  /** Whether a reading has taken in this call's answer. */
  has(number: number): boolean {
    return this.counted.has(number);
  }
}
