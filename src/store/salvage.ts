// Rebuilds the end of a run whose workflow is gone, from the store alone.
import { type Account, EMPTY_ACCOUNT, Ledger } from '../core/budget/ledger.js';
import { estimatedTokens, reserveFor, SIZING } from '../core/budget/sizing.js';
import { larger, NOTHING, plus } from '../core/budget/usage.js';
import { type Checkpoint, newEvent, type RunHeader } from '../core/job/record.js';
import type { RunStore } from './store.js';

export type End = Pick<RunHeader, 'status' | 'stopReason' | 'error'>;

export const STOPPED: End = { status: 'completed', stopReason: 'stopped', error: undefined };
export const LOST: End = { status: 'failed', stopReason: null, error: 'Temporal has lost or terminated its workflow.' };

/** The account of a run that wrote its own last checkpoint, and has sent nothing since. Otherwise undefined. */
export function finalAccount(store: RunStore, header: RunHeader): Account | undefined {
  const saved = header.sequence > 0 ? store.checkpoint(header).saved : undefined;
  const isLast = saved && [...store.sentCalls(header.id).keys()].every((number) => number <= saved.callsStarted);
  return isLast ? saved.account : undefined;
}

/**
 * The last checkpoint that the run never wrote. It charges every call that may have been billed, and lets the run go on
 * from its latest saved progress. Release 1.0 saved that only at a run's end. To go back before a pass that it finished
 * would replace a refined text, so such a run keeps its text and cannot go on.
 */
export function closingCheckpoint(
  store: RunStore,
  header: RunHeader,
  end: End,
): Checkpoint & { saved: { account: Account } } {
  const checkpoints = store.checkpoints(header);
  const resumable = checkpoints.findLast(({ saved, progress }) => saved ?? progress);
  const progress = resumable?.saved ?? resumable?.progress ?? startingProgress(checkpoints);
  const cannotGoOn = checkpoints.some(({ pass }) => pass && pass.pass >= Math.max(1, progress.next));
  const base = cannotGoOn ? checkpoints.at(-1) : resumable;
  const { text = null, output, header: { failedChecks } = header } = base ?? checkpoints.at(-1) ?? {};

  const answered = store.loggedCalls(header.id);
  const unanswered = [...store.sentCalls(header.id).values()].filter(({ number }) => !answered.has(number));
  const account = loggedAccount(store, header.id, header.usage.lost, progress.overrun);
  const listed = new Set(checkpoints.flatMap(({ calls }) => calls));
  const numbers = [...listed, ...answered.keys(), ...unanswered.map(({ number }) => number)];
  return {
    header: {
      ...header,
      ...end,
      parked: undefined,
      sequence: header.sequence + 1,
      updatedAt: new Date().toISOString(),
      usage: account.usage,
      passes: base?.header.passes ?? [],
      hasText: text !== null,
      failedChecks,
    },
    text,
    output,
    ...(cannotGoOn && { cannotGoOn }),
    calls: [...answered.keys()].filter((number) => !listed.has(number)),
    events: unanswered
      .filter(({ number }) => number > progress.callsStarted)
      .map(({ pass, step }) => newEvent('lost', pass, `pass ${pass} · ${step}: its workflow was lost`)),
    saved: { ...progress, account, callsStarted: numbers.reduce((a, b) => Math.max(a, b), progress.callsStarted) },
  };
}

function startingProgress(checkpoints: Checkpoint[]): NonNullable<Checkpoint['saved']> {
  const guides = checkpoints.flatMap(({ events }) => events).filter(({ type }) => type === 'guide');
  const guidance = guides.flatMap(({ detail }) => detail ?? []);
  return { next: 0, trail: [], unfinished: {}, guidance, callsStarted: 0, account: EMPTY_ACCOUNT, elapsedMs: 0 };
}

/** What a run's logs say that it has spent. A call with no answer counts at its reserve, and `knownLost` at least. */
function loggedAccount(store: RunStore, id: string, knownLost = NOTHING, overrun = NOTHING): Account {
  const answered = store.loggedCalls(id);
  const account = { ...EMPTY_ACCOUNT };
  const ledger = new Ledger(account);
  for (const { request, result } of answered.values()) {
    const estimate = estimatedTokens(SIZING, request.prompt, result.reply);
    ledger.settle(plus(reserveFor(SIZING, request), overrun), result.usage, result.cost, estimate);
  }
  const reserves = [...store.sentCalls(id).values()]
    .filter(({ number }) => !answered.has(number))
    .reduce((sum, { reserve }) => plus(sum, plus(reserve, overrun)), NOTHING);
  const lost = larger(reserves, knownLost);
  if (lost.calls > 0) ledger.lose(lost);
  return account;
}

/** Gives a run that has no end of its own the end of a stopped one, and gives its account. */
export async function closeRun(store: RunStore, id: string): Promise<Account> {
  const header = store.header(id) as RunHeader | null;
  if (!header) return loggedAccount(store, id);
  const account = finalAccount(store, header);
  if (account) return account;
  const checkpoint = closingCheckpoint(store, header, STOPPED);
  await store.save(checkpoint);
  return checkpoint.saved.account;
}
