import type { CallRequest, Obstacle } from '../../core/job/calls.js';
import type { Journal } from './journal.js';
import type { RunState } from './state.js';

/** A model that was down or out of credit is tried again after this long, or after `resume`. */
const SKIPPED_FOR_MS = 300_000;

/** Picks the model of each call. A fallback's call is a call like any other, with its own reserve, price and route. */
export class Fallbacks {
  private readonly skipped = new Map<string, { until: number; releases: number }>();

  constructor(
    private readonly run: RunState,
    private readonly journal: Journal,
  ) {}

  /** `declined` holds the models that have refused this question's content. */
  choose(own: string, fallbacks: string[], declined: ReadonlySet<string>): Pick<CallRequest, 'model' | 'hasFallback'> {
    if (fallbacks.length === 0) return { model: own };
    const willing = [...new Set([own, ...fallbacks])].filter((model) => !declined.has(model));
    const [model = willing.at(-1) ?? own, next] = willing.filter((one) => !this.isSkipped(one));
    return next === undefined ? { model } : { model, hasFallback: true };
  }

  /** Whether another model is to take a call that met this obstacle. */
  takeOver({ model, hasFallback }: CallRequest, obstacle: Obstacle, declined: Set<string>): boolean {
    if (!hasFallback) return false;
    const cause = obstacle.action === 'lost' ? obstacle.park?.cause : 'cause' in obstacle && obstacle.cause;
    if (cause === 'content') declined.add(model);
    else if (cause === 'outage' || cause === 'credit') {
      this.skipped.set(model, { until: Date.now() + SKIPPED_FOR_MS, releases: this.run.suspension.releases });
    } else return false;
    const why = { content: 'refused the content', outage: 'was down', credit: 'was out of credit' }[cause];
    this.journal.warn({
      code: 'fallback',
      message: `${model} ${why}, so a fallback took its call. The export names the model of each call.`,
    });
    return true;
  }

  private isSkipped(model: string): boolean {
    const skip = this.skipped.get(model);
    return skip !== undefined && Date.now() < skip.until && skip.releases === this.run.suspension.releases;
  }
}
