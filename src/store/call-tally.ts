import { addUsage, NO_USAGE, type Usage } from '../core/budget/usage.js';
import { callsAfter } from './call-log.js';

/** Adds up a run's call log. Each reading takes in only what has been appended since the last. */
export class CallTally {
  private usage = NO_USAGE;
  private offset = 0;
  private readonly counted = new Set<number>();

  constructor(private readonly folder: string) {}

  read(): Usage {
    const { calls, end } = callsAfter(this.folder, this.offset);
    this.offset = end;
    for (const { request, result } of calls) {
      if (this.counted.has(request.number)) continue;
      this.counted.add(request.number);
      const { inputTokens = null, outputTokens = null, cachedTokens, reasoningTokens } = result.usage ?? {};
      const used = { calls: 1, inputTokens, outputTokens, cachedTokens, reasoningTokens, cost: result.cost };
      this.usage = addUsage(this.usage, used);
    }
    return this.usage;
  }

  /** Whether a reading has taken in this call's answer. */
  has(number: number): boolean {
    return this.counted.has(number);
  }
}
