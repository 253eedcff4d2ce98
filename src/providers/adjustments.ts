import type { CallRequest, FieldRefusal } from '../core/job/calls.js';
import type { Warning } from '../core/job/warnings.js';

export const SERVED_STANDARD = 'served-standard';

/** What one model has refused in requests, so that later ones avoid it. Fields go by their API's own names. */
export class Adjustments<Field extends string> {
  readonly droppedFields = new Set<Field>();
  private highestCap = Number.POSITIVE_INFINITY;
  /** What the model said of each reasoning effort that it refused. It may well take another. */
  private readonly refusedEfforts = new Map<string, string>();
  /** What it said when it refused the flex tier. */
  private refusedFlex?: string;
  private readonly warnings: Warning[] = [];

  /** `reference` is the model as the user named it. */
  constructor(private readonly reference: string) {}

  capOf({ maxTokens }: CallRequest): number {
    return Math.min(maxTokens, this.highestCap);
  }

  effortOf({ reasoningEffort: effort }: CallRequest): string | undefined {
    return effort && !this.refusedEfforts.has(effort) ? effort : undefined;
  }

  asksForFlex({ serviceTier }: CallRequest): boolean {
    return serviceTier === 'flex' && this.refusedFlex === undefined;
  }

  /** False unless the refusal says that the cap sent was too high, and names a lower one. */
  lowerCap({ message }: FieldRefusal, sentCap: number): boolean {
    const ceiling = ceilingIn(message, sentCap);
    if (!ceiling) return false;
    this.highestCap = Math.min(this.highestCap, ceiling);
    this.warn('reply-cap', `writes at most ${ceiling} tokens, so that is its reply cap.`);
    return true;
  }

  dropField(field: Field, instead = 'it is left out'): void {
    this.droppedFields.add(field);
    this.warn(field.replace(/[_.]/g, '-'), `does not take ${field}, so ${instead}.`);
  }

  dropEffort({ message }: FieldRefusal, effort: string): void {
    this.refusedEfforts.set(effort, message);
  }

  dropFlex({ message }: FieldRefusal): void {
    this.refusedFlex = message;
  }

  warn(what: string, message: string): void {
    const code = `unsupported-${what}`;
    if (!this.warnings.some((old) => old.code === code))
      this.warnings.push({ code, message: `${this.reference} ${message}` });
  }

  /** One for each change to a request. They go with every reply, and a run keeps one of each code. */
  warningsFor({ reasoningEffort = '', serviceTier }: CallRequest): Warning[] {
    const warnings = [...this.warnings];
    const said = this.refusedEfforts.get(reasoningEffort);
    if (said !== undefined) {
      const message = `${this.reference} does not take the reasoning effort "${reasoningEffort}", so it is left out: "${said}"`;
      warnings.push({ code: 'unsupported-reasoning-effort', message });
    }
    if (serviceTier === 'flex' && this.refusedFlex !== undefined) {
      const message = `${this.reference} refuses the flex tier, so its calls are standard ones, at the standard price: "${this.refusedFlex}"`;
      warnings.push({ code: SERVED_STANDARD, message });
    }
    return warnings;
  }
}

/** The highest reply cap that a model allows, if its error says that the cap sent was too high. */
function ceilingIn(message: string, sent: number): number | undefined {
  if (!/too (large|high|big)|at most|maximum|exceed|less than|range|between|<|>/i.test(message)) return undefined;
  const numbers = [...message.matchAll(/(?<![\w.-])\d[\d,]*(?![\w-])/g)].map(([digits]) =>
    Number(digits.replaceAll(',', '')),
  );
  const lower = numbers.filter((value) => value >= 512 && value < sent);
  return lower.length > 0 ? Math.max(...lower) : undefined;
}
