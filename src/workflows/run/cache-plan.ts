import { reserveFor } from '../../core/budget/sizing.js';
import { NOTHING, plus } from '../../core/budget/usage.js';
import type { CacheHint, CallRequest, CallResult } from '../../core/job/calls.js';
import { byteLength } from '../../core/limits.js';
import { withArm } from '../../core/settings/arms.js';
import { modelOf, modelsOf, type Role, reasoningEffortOf } from '../../core/settings/models.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { sharedOpening } from '../../strategies/shared/later-calls.js';
import type { Question } from '../../strategies/strategy.js';
import type { CallBudget } from './call-budget.js';
import { type RunState, sizingOf } from './state.js';

/** No provider caches fewer than 512 tokens. */
const FEWEST_BYTES = 2000;
/** The calls whose times say how long the next ones will take: a pass, with the default panel. */
const RECENT_CALLS = 6;
/** Until a call has ended: a reply at its cap, from a model that writes 50 tokens a second. */
const MS_PER_TOKEN = 20;
/** Later prompts hold more than this one, and a panel's calls are reserved together. */
const RESERVES_PER_CALL = 2;

/**
 * Tells each call whether the opening of its prompt has been cached, and when a later call would read it. The worker
 * knows the model's cache, and decides. Nothing here changes a command or a prompt, so it is free to change.
 */
export class CachePlan {
  private opening?: { spec: RunSpec; text: string };
  /** When each cache was last read or written. */
  private readonly usedAt = new Map<string, number>();
  /** The call in flight that may write each cache. Calls beside it would not see its write, and pay for their own. */
  private readonly writers = new Map<string, CallRequest>();
  /** From composing to the answer, so with the waits for rate limits and capacity. */
  private recentMs: number[] = [];

  constructor(
    private readonly run: RunState,
    private readonly budget: CallBudget,
  ) {}

  /** For a call that is about to start. Tell `ended` of every call that has got a hint. */
  hintFor(request: CallRequest, question: Question): CacheHint | undefined {
    const { spec } = this.run;
    if (this.opening?.spec !== spec) {
      const text = sharedOpening(spec);
      this.opening = { spec, text: byteLength(text) < FEWEST_BYTES ? '' : text };
    }
    const { text } = this.opening;
    // Providers put a response's schema before the prompt, so such a call shares no prefix.
    if (text === '' || request.constrained || !request.prompt.startsWith(text)) return undefined;
    const cache = cacheOf(request);
    const readInMs = this.writers.has(cache) ? undefined : this.msUntilRead(request, question);
    if (readInMs !== undefined) this.writers.set(cache, request);
    return { length: text.length, composedAt: Date.now(), usedAt: this.usedAt.get(cache), readInMs };
  }

  ended(request: CallRequest, hint: CacheHint, result?: CallResult): void {
    const cache = cacheOf(request);
    if (this.writers.get(cache) === request) this.writers.delete(cache);
    if (!result) return;
    const now = Date.now();
    this.recentMs = [...this.recentMs, now - hint.composedAt].slice(-RECENT_CALLS);
    if (result.usage?.cachedTokens || result.usage?.cacheWriteTokens) this.usedAt.set(cache, now - result.ms);
  }

  /** Undefined unless a later call is sure to use the same cache, and the budget has room to get there. */
  private msUntilRead(
    request: CallRequest,
    { role: own, seat = 0, followedBy = [], arm }: Question,
  ): number | undefined {
    const { worker, registry } = this.run;
    const spec = withArm(this.run.spec, arm);
    const reads = (role: Role): boolean =>
      modelsOf(spec, role).length > 0 &&
      cacheOf(request) ===
        cacheOf({
          model: modelOf(spec, role, role === own ? seat : 0),
          reasoningEffort: reasoningEffortOf(spec, role),
        });
    const steps = followedBy.findIndex(reads) + 1;
    if (steps === 0 || worker.routes[request.model]?.constrained) return undefined;
    // A pass is not begun unless the cap on calls can finish it.
    const calls = steps + (registry.named(spec.strategy).callsPerPass?.(spec) ?? 1);
    const need = plus(NOTHING, reserveFor(sizingOf(this.run), request), steps * RESERVES_PER_CALL);
    if (!this.budget.hasRoomFor({ ...need, calls })) return undefined;
    return steps * (this.recentMs.length > 0 ? Math.max(...this.recentMs) : request.maxTokens * MS_PER_TOKEN);
  }
}

/** Each model has its own cache, and a change of effort may change the prefix. */
function cacheOf({ model, reasoningEffort = '' }: Pick<CallRequest, 'model' | 'reasoningEffort'>): string {
  return [model, reasoningEffort].join('\n');
}
