import { reserveFor, SIZING } from '../core/budget/sizing.js';
import type { CallRequest } from '../core/job/calls.js';
import type { CallRecord } from '../core/job/record.js';
import type { RunStore } from '../store/store.js';

const RETRY_MS = 1000;

/** Writes a worker's calls to the run store: each before it is sent, and again with its answer. */
export class CallRecorder {
  /** Each run's writes that have failed, as on a full disk, oldest first. One run's hold up no other. */
  private readonly backlogs = new Map<string, (() => void)[]>();

  constructor(private readonly store: RunStore) {}

  /** If this throws, the call must not be sent. */
  sending(id: string, request: CallRequest): void {
    this.store.assertRoom();
    this.flush(id);
    const { number, pass, step, model } = request;
    const at = new Date().toISOString();
    this.store.saveSent(id, {
      number,
      pass,
      step,
      model,
      reserve: reserveFor(SIZING, request),
      at,
      ...(request.serviceTier === 'batch' && { isBatched: true }),
    });
  }

  unbilled(id: string, { number }: Pick<CallRequest, 'number'>): void {
    this.write(id, () => this.store.saveSent(id, { number, unbilled: true }));
  }

  answered(id: string, call: CallRecord): void {
    this.write(id, () => this.store.saveCall(id, call));
  }

  /** Makes the writes that are owed for a run, or throws. */
  flush(id: string): void {
    for (const backlog = this.backlogs.get(id) ?? []; backlog[0]; backlog.shift()) backlog[0]();
    this.backlogs.delete(id);
  }

  /** A failed write must not fail a call that has been paid for, so it is tried again later. */
  private write(id: string, write: () => void): void {
    const backlog = this.backlogs.get(id);
    if (backlog) backlog.push(write);
    else {
      this.backlogs.set(id, [write]);
      this.keepFlushing(id);
    }
  }

  private keepFlushing(id: string): void {
    try {
      this.flush(id);
    } catch {
      setTimeout(() => this.keepFlushing(id), RETRY_MS).unref();
    }
  }
}
