import type { Budget } from '../settings/budget.js';
import { type Amount, addUsage, type CallUsage, minus, NO_USAGE, NOTHING, plus, type Usage } from './usage.js';

export function capOf(budget: Budget): Amount {
  const none = Number.POSITIVE_INFINITY;
  return { calls: budget.maxCalls ?? none, tokens: budget.maxTotalTokens ?? none, cost: budget.maxCost ?? none };
}

export function fits(amount: Amount, cap: Amount): boolean {
  return amount.calls <= cap.calls && amount.tokens <= cap.tokens && amount.cost <= cap.cost + 1e-12;
}

export interface Account {
  usage: Usage;
  /** What counts against the budget: reported use, and the reserve of each call whose use is unknown. */
  charged: Amount;
}

export const EMPTY_ACCOUNT: Account = { usage: NO_USAGE, charged: NOTHING };

/** Books each call's reserve before it is made, and its real use after. */
export class Ledger {
  private reserved = NOTHING;

  constructor(private readonly account: Account) {}

  get callsInFlight(): number {
    return this.reserved.calls;
  }

  /** What is charged and reserved if `more` is reserved too. */
  committedWith(more: Amount): Amount {
    return plus(plus(this.account.charged, this.reserved), more);
  }

  reserve(reserve: Amount): void {
    this.reserved = plus(this.reserved, reserve);
  }

  /** For a call that the provider refused, which costs nothing. */
  release(reserve: Amount): void {
    this.reserved = minus(this.reserved, reserve);
  }

  lose(reserve: Amount): void {
    this.book(reserve, reserve, { ...NO_USAGE, lost: reserve });
  }

  settle(reserve: Amount, used: CallUsage | null, cost: number | null, estimatedTokens: number): void {
    if (!used) {
      this.book(reserve, reserve, { calls: 1, inputTokens: null, outputTokens: null, cost: null, estimatedTokens });
      return;
    }
    const charge = { calls: 1, tokens: used.inputTokens + used.outputTokens, cost: cost ?? 0 };
    this.book(reserve, charge, { ...used, calls: 1, cost });
  }

  private book(reserve: Amount, charge: Amount, usage: Usage): void {
    this.release(reserve);
    this.account.charged = plus(this.account.charged, charge);
    this.account.usage = addUsage(this.account.usage, usage);
  }
}
