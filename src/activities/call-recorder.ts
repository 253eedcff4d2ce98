import { reserveFor, SIZING } from '../core/budget/sizing.js';
import type { CallRequest } from '../core/job/calls.js';
import type { CallRecord } from '../core/job/record.js';
import type { RunStore } from '../store/store.js';

const RETRY_MS = 1000;

/** Writes a worker's calls to the run store: each before it is sent, and again with its answer. */
export class CallRecorder {
  /** Writes that have failed, as on a full disk, oldest first. */
  private readonly backlog: (() => void)[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly store: RunStore) {}

  /** If this throws, the call must not be sent. */
  sending(id: string, request: CallRequest): void {
    this.store.assertRoom();
    this.flush();
    const { number, pass, step, model } = request;
    this.store.saveSent(id, { number, pass, step, model, reserve: reserveFor(SIZING, request) });
  }

  unbilled(id: string, { number }: CallRequest): void {
    this.write(() => this.store.saveSent(id, { number, unbilled: true }));
  }

  answered(id: string, call: CallRecord): void {
    this.write(() => this.store.saveCall(id, call));
  }

  /** Makes the writes that are owed, or throws. */
  flush(): void {
    for (; this.backlog[0]; this.backlog.shift()) this.backlog[0]();
  }

  /** A failed write must not fail a call that has been paid for, so it is tried again later. */
  private write(...writes: (() => void)[]): void {
    this.backlog.push(...writes);
    clearTimeout(this.timer);
    try {
      this.flush();
    } catch {
      this.timer = setTimeout(() => this.write(), RETRY_MS).unref();
    }
  }
}
