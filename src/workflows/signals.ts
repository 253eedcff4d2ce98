import { defineSignal, log } from '@temporalio/workflow';
import type { Amount } from '../core/budget/usage.js';
import type { MoreRows } from '../core/job/batch.js';
import type { Park } from '../core/job/calls.js';
import type { RowOutcome, Steering } from '../core/job/contract.js';
import { STEERING_ARGUMENTS } from '../core/job/steering.js';
import type { Inbox } from './inbox.js';

export const addRows = defineSignal<[MoreRows]>('addRows');
export const rowParked = defineSignal<[id: string, park: Park]>('rowParked');
/**
 * `need` is the allowance, in all, without which the row cannot make its next call; it keeps only `charged`. With
 * `isAhead` the row has calls in flight, whose reserves `charged` includes, and it is answered without a wait.
 */
export const rowNeeds =
  defineSignal<[id: string, need: Amount, charged: Amount, version?: number, isAhead?: boolean]>('rowNeeds');
/** The batch's answer: the row's allowance in all, or null if the budget has no room for its need. */
export const allowance = defineSignal<[granted: Amount | null, version?: number]>('allowance');
/** The batch has a new or lower cap, so the row's allowance is void. */
export const capsLowered = defineSignal<[leased: (keyof Amount)[], version: number, steerings?: number]>('capsLowered');
/** The row's answer: what it has been charged, with the reserves of its calls in flight. */
export const rowHolds = defineSignal<[id: string, committed: Amount, version: number]>('rowHolds');
/** A row that reported a park has been released. The report may have crossed the batch's own release. */
export const rowResumed = defineSignal<[id: string]>('rowResumed');
/** The batch is about to continue as new, after which Temporal will not tell it of the row's end. */
export const reportEnd = defineSignal('reportEnd');
export const rowEnded = defineSignal<[id: string, outcome: RowOutcome]>('rowEnded');

/**
 * Anyone can send a signal from the Temporal UI, and a handler that threw on a malformed one would block the job. A batch
 * sends its count of `steerings` with the signals that it passes on.
 */
export function onSteering(
  inbox: Inbox,
  isOver: () => boolean,
  handlers: { [Name in keyof Steering]: (argument: Steering[Name][0], steerings?: number) => void },
): void {
  for (const name of Object.keys(handlers) as (keyof Steering)[]) {
    inbox.on(defineSignal<[unknown?, unknown?]>(name), (argument?: unknown, steerings?: unknown) => {
      const parsed = STEERING_ARGUMENTS[name].safeParse(argument ?? undefined);
      if (!parsed.success) log.warn(`Ignored a malformed ${name} signal.`);
      else if (!isOver())
        (handlers[name] as (...args: unknown[]) => void)(
          parsed.data,
          typeof steerings === 'number' ? steerings : undefined,
        );
    });
  }
}
